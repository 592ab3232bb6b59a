// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "config/config.h"
#include "loader/loader.h"
#include "loader/pins.h"
#include "loader/privileges.h"
#include "loader/requirements.h"
#include "schema/names.h"
#include "settings/cgroup_path.h"
#include "snapshot/kernel.h"

#define AGENT_FROM_COMMAND "/../libexec/oomward/oomward-agent"

/* Those marked 's' set the key of the same name. */
static const struct option options[] = {
	{ "dry-run", no_argument, NULL, 's' },        { "log", required_argument, NULL, 's' },
	{ "cgroup", required_argument, NULL, 's' },   { "limit", required_argument, NULL, 's' },
	{ "policy", required_argument, NULL, 's' },   { "pin", required_argument, NULL, 's' },
	{ "recorder", required_argument, NULL, 's' }, { "node", required_argument, NULL, 's' },
	{ "site", required_argument, NULL, 's' },     { "config", required_argument, NULL, 'c' },
	{ "without", required_argument, NULL, 'w' },  { 0 },
};

static struct settings settings;

static uint32_t feature_bit(const char *name)
{
	for (int bit = DEGRADED_FENTRY; bit <= DEGRADED_HOLD; bit++)
		if (!strcasecmp(name, degradation_names[bit]))
			return 1U << bit;
	return 0;
}

static int check_options(int argc, char **argv, const char **config_path, uint32_t *without)
{
	for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
		if (option == 'c')
			*config_path = optarg;
		else if (option == 'w' && feature_bit(optarg))
			*without |= feature_bit(optarg);
		else if (option == 'w')
			return command_misused("--without takes fentry, psi or hold");
		else if (option != 's')
			return command_bad_option();
	}
	return optind < argc ? command_misused("'%s' is not an option", NAME_TEXT(argv[optind]))
			     : 0;
}

/* The command line goes over the file, whatever their order. */
static int read_settings(int argc, char **argv, const char *config_path, struct text *problem)
{
	int option, index, error;

	config_defaults(&settings);
	error = config_read(&settings, config_path, problem);
	optind = 0;
	while (!error && (option = getopt_long(argc, argv, "", options, &index)) != -1)
		if (option == 's')
			error = config_set(&settings, options[index].name, optarg ?: "yes",
					   problem);
	return error ?: config_finish(&settings, problem);
}

/* On SIGHUP the agent runs its own command line again. It logs what this prints. */
static int publish_settings(const char *pin_path, struct text *problem)
{
	struct kernel kernel;

	if (!problem->length && (kernel_open(&kernel, pin_path, DESK_COMMAND) ||
				 kernel_write_settings(&kernel, &settings)))
		text_add(problem,
			 "another version of oomward has been installed; restart the agent");
	fputs(problem->chars, stdout);
	return problem->length ? EXIT_FAILURE : EXIT_SUCCESS;
}

static bool is_reloading(void)
{
	const char *agent_pid = getenv(AGENT_PID_VARIABLE);

	return agent_pid && getenv(PINS_VARIABLE) && strtol(agent_pid, NULL, 10) == getppid();
}

static int check_requirements(void)
{
	int status = EXIT_SUCCESS;

	for (size_t i = 0; i < requirement_count; i++)
		if (!(requirements[i].only_to_kill && settings.dry_run) &&
		    !requirements[i].is_met())
			status = command_fail("%s", requirements[i].remedy);
	return status;
}

/* Only a warning: a cgroup may be made later. */
static void check_cgroups(void)
{
	for (size_t i = 0; i < settings.cgroups.count; i++) {
		const char *cgroup = settings_string(&settings, settings.cgroups, i);

		if (access(CGROUP_FILE(cgroup, NULL), F_OK))
			command_fail("warning: there is no cgroup %s yet", NAME_TEXT(cgroup));
		else if (access(CGROUP_FILE(cgroup, "memory.stat"), F_OK))
			command_fail("warning: the memory controller is not enabled for %s",
				     NAME_TEXT(cgroup));
	}
}

static void become_agent(int argc, char **argv, const char *pin_path, struct text *problem)
{
	char command[PATH_MAX], agent[PATH_MAX + sizeof(AGENT_FROM_COMMAND)], pid[16];
	char **arguments = calloc((size_t)argc + 2, sizeof(*arguments));

	if (arguments && realpath("/proc/self/exe", command)) {
		snprintf(pid, sizeof(pid), "%d", getpid());
		setenv(AGENT_PID_VARIABLE, pid, true);
		setenv(PINS_VARIABLE, pin_path, true);
		setenv(COMMAND_VARIABLE, command, true);
		snprintf(agent, sizeof(agent), "%s" AGENT_FROM_COMMAND, dirname(command));
		memcpy(arguments + 1, argv, (size_t)argc * sizeof(*argv));
		arguments[0] = "oomward";
		arguments[1] = "run";
		privileges_narrow();
		execv(agent, arguments);
	}
	text_addf(problem, "cannot run ." AGENT_FROM_COMMAND " from this command's folder: %m");
	free(arguments);
}

static void start(int argc, char **argv, uint32_t without, struct text *problem)
{
	const char *pin_path = settings_string(&settings, settings.pin_path, 0);
	struct load_options load = { .degraded = without | requirements_degraded() };
	struct oomward_bpf *programs;
	sigset_t signals;

	/* They wait for the agent, which can clean up. */
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	if (pins_claim(pin_path, problem))
		return;
	if (!privileges_exempt_from_oom())
		load.degraded |= 1U << DEGRADED_OOM_EXEMPTION;
	programs = loader_load(&load, problem);
	if (programs && !loader_hand_over(programs, &settings, pin_path, problem))
		become_agent(argc, argv, pin_path, problem);
	loader_unload(programs);
	kernel_remove_pins(pin_path);
	rmdir(pin_path);
}

static int run(int argc, char **argv)
{
	char buffer[CONFIG_PROBLEM_BYTES];
	struct text problem = text_in(buffer, sizeof(buffer));
	const char *config_path = NULL;
	uint32_t without = 0;
	int status = check_options(argc, argv, &config_path, &without);

	if (status)
		return status;
	status = read_settings(argc, argv, config_path, &problem);
	if (is_reloading())
		return publish_settings(getenv(PINS_VARIABLE), &problem);
	if (!status) {
		if (check_requirements())
			return EXIT_FAILURE;
		check_cgroups();
		start(argc, argv, without, &problem);
	}
	return command_fail("%s", buffer);
}

COMMAND(.name = "run", .summary = "Guard the machine and its cgroups, in the foreground",
	.help = "Usage: oomward run [OPTION]...\n"
		"Guards the machine and every cgroup limit, present or future, until SIGTERM.\n"
		"SIGHUP reads the configuration again and reopens the log.\n\n"
		"  --dry-run        decide and record, but leave the killing to the kernel\n"
		"  --log FILE       append JSON Lines there\n"
		"  --config FILE    read that instead of " DEFAULT_CONFIG_PATH "\n"
		"  --cgroup PATH    guard only this subtree; may be repeated\n"
		"  --limit SIZE     declare a limit on each such subtree, or else on the machine\n"
		"  --policy NAME    blame, lesser-evil, size, overuse, growth or kernel\n"
		"  --pin DIR        pin the maps there instead of " DEFAULT_PIN_PATH "\n"
		"  --recorder FILE  keep the flight recorder there, or 'none'\n"
		"  --node NAME      name this node in the log\n"
		"  --site NAME      name its site\n"
		"  --without NAME   do without fentry, psi or hold; may be repeated\n",
	.run = run);
