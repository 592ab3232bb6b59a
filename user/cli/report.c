// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "config/config.h"
#include "config/quantity.h"
#include "policy/rules.h"
#include "report/array.h"
#include "report/report.h"

struct kernel_input {
	const char *path;
	const char *node;
};

struct request {
	struct report_options options;
	bool as_json, every_row;
	const char *html_path, *config_path, *policy;
	ARRAY(struct kernel_input) kernel_logs;
	ARRAY(const char *) logs;
};

static void show_notice(const char *message)
{
	command_fail("%s", message);
}

static int read_window(struct request *request, const char *typed, struct text *problem)
{
	if (quantity_parse_duration(typed, &request->options.window_ns, problem))
		return command_misused("--window: %s", problem->chars);
	return request->options.window_ns ? 0 : command_misused("--window must be more than 0");
}

static int read_options(struct request *request, int argc, char **argv, struct text *problem)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "all", no_argument, NULL, 'a' },
		{ "html", required_argument, NULL, 'H' },
		{ "kernel-log", required_argument, NULL, 'k' },
		{ "node", required_argument, NULL, 'n' },
		{ "window", required_argument, NULL, 'w' },
		{ "policy", required_argument, NULL, 'p' },
		{ "config", required_argument, NULL, 'c' },
		{ 0 },
	};
	const char *node = NULL;
	bool node_is_unused = false;

	for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
		if (option == 'j')
			request->as_json = true;
		else if (option == 'a')
			request->every_row = true;
		else if (option == 'H')
			request->html_path = optarg;
		else if (option == 'k')
			ARRAY_ADD(request->kernel_logs, (struct kernel_input){ optarg, node });
		else if (option == 'n')
			node = optarg;
		else if (option == 'p')
			request->policy = optarg;
		else if (option == 'c')
			request->config_path = optarg;
		else if (option != 'w')
			return command_bad_option();
		else if (read_window(request, optarg, problem))
			return EXIT_USAGE;
		node_is_unused = option == 'n' || (node_is_unused && option != 'k');
	}
	if (node_is_unused)
		return command_misused("--node must come before the --kernel-log that it names");
	if (request->as_json && request->html_path && !strcmp(request->html_path, "-"))
		return command_misused("--json and --html cannot both use standard output");
	for (int i = optind; i < argc; i++)
		ARRAY_ADD(request->logs, argv[i]);
	return 0;
}

static int prepare_what_if(struct request *request, struct text *problem)
{
	static struct settings settings;

	config_defaults(&settings);
	if (request->config_path) {
		if (config_read(&settings, request->config_path, problem))
			return command_fail("%s", problem->chars);
		if (rules_needing_program(&settings))
			show_notice(
				"logs hold no executables or arguments, so rules on those match nothing");
		request->options.what_if_settings = &settings;
	}
	if (request->policy) {
		if (config_set(&settings, "policy", request->policy, problem))
			return command_misused("%s", problem->chars);
		request->options.what_if_policy = settings.policy;
	}
	return 0;
}

/* With nothing named: what is piped in, or else this machine's own log. */
static int choose_default_log(struct request *request, struct text *problem)
{
	static struct settings settings;
	const char *path = "-";

	if (request->logs.count || request->kernel_logs.count)
		return 0;
	if (isatty(STDIN_FILENO)) {
		config_defaults(&settings);
		if (config_read(&settings, NULL, problem))
			return command_fail("%s", problem->chars);
		path = settings_string(&settings, settings.log_path, 0);
	}
	if (!path)
		return command_misused("name a log, or try: dmesg | oomward report --kernel-log -");
	ARRAY_ADD(request->logs, path);
	return 0;
}

static int read_inputs(const struct request *request, struct report *report, struct text *problem)
{
	for (size_t i = 0; i < request->logs.count; i++)
		if (report_read_log(report, request->logs.items[i], problem))
			return command_fail("%s", problem->chars);
	for (size_t i = 0; i < request->kernel_logs.count; i++) {
		const struct kernel_input *input = &request->kernel_logs.items[i];

		if (report_read_kernel_log(report, input->path, input->node, problem))
			return command_fail("%s", problem->chars);
	}
	return report_found_only_damage(report) ? command_fail("no line could be read") : 0;
}

/* The page tells as much as the logs do, so it is as private as they are. */
static int write_page(const struct report *report, const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
	bool failed;

	if (!out)
		return command_fail("%s: %s", NAME_TEXT(path), strerror(errno));
	report_write_page(report, out);
	failed = ferror(out);
	if (fclose(out) || failed)
		return command_fail("%s: %s", NAME_TEXT(path), strerror(errno));
	return 0;
}

static int write_outputs(const struct request *request, const struct report *report)
{
	if (request->html_path && !strcmp(request->html_path, "-")) {
		report_write_page(report, stdout);
		return 0;
	}
	if (request->html_path && write_page(report, request->html_path))
		return EXIT_FAILURE;
	if (request->as_json)
		report_write_json(report, stdout);
	else if (request->html_path && !request->policy && !request->config_path)
		printf("Wrote %s\n", NAME_TEXT(request->html_path));
	else
		report_write_table(report, request->every_row, stdout);
	return 0;
}

static int make_report(struct request *request, struct text *problem)
{
	struct report *report;
	int status;

	request->options.for_page = request->html_path;
	report = report_new(&request->options);
	status = read_inputs(request, report, problem);
	if (!status) {
		report_finish(report);
		status = write_outputs(request, report);
	}
	report_free(report);
	return status;
}

static int run(int argc, char **argv)
{
	struct request request = { .options.notice = show_notice };
	char buffer[CONFIG_PROBLEM_BYTES];
	struct text problem = text_in(buffer, sizeof(buffer));
	int status = read_options(&request, argc, argv, &problem);

	status = status ?: prepare_what_if(&request, &problem);
	status = status ?: choose_default_log(&request, &problem);
	status = status ?: make_report(&request, &problem);
	free(request.kernel_logs.items);
	free(request.logs.items);
	return status;
}

COMMAND(.name = "report", .summary = "Sum up logs: what was foreseen, missed and saved", .run = run,
	.help = "Usage: oomward report [OPTION]... [LOG]...\n"
		"Sums up the agents' logs and the kernels' OOM kills, from any number of nodes.\n"
		"A LOG or FILE is a file, gzipped or not, a folder, or - for standard input.\n\n"
		"  --json             print one JSON object instead of tables\n"
		"  --html FILE        write a page that works offline\n"
		"  --all              list every node, domain and incident, not just ten\n"
		"  --kernel-log FILE  also read dmesg, /dev/kmsg, journalctl or syslog; repeatable\n"
		"  --node NAME        the node of the kernel logs that follow\n"
		"  --window TIME      how long after a decision a kill still bears it out (5min)\n"
		"  --policy NAME      what if: rank the recorded candidates under this policy\n"
		"  --config FILE      what if: rank them under this file's rules and policy\n\n"
		"Before installing anything:  journalctl -k | oomward report --kernel-log -\n");
