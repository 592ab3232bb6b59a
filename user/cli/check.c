// SPDX-License-Identifier: BSD-2-Clause
#include <getopt.h>
#include <stdlib.h>

#include "cli/command.h"
#include "config/config.h"

/* Only warnings: the file may be meant for another machine. */
static void warn_of_command(const struct settings *settings, struct string_list command)
{
	const char *program = settings_string(settings, command, 0);

	if (program && access(program, X_OK))
		command_fail("warning: cannot run %s: %m", NAME_TEXT(program));
}

static void warn(const struct settings *settings)
{
	warn_of_command(settings, settings->before_kill);
	warn_of_command(settings, settings->after_kill);
	for (uint32_t i = 0; i < settings->rule_count; i++)
		warn_of_command(settings, settings->rules[i].effects.relief_command);
}

static int check(const char *path, bool print)
{
	static struct settings settings;
	char buffer[CONFIG_PROBLEM_BYTES];
	struct text problem = text_in(buffer, sizeof(buffer));

	config_defaults(&settings);
	if (config_read(&settings, path, &problem) || config_finish(&settings, &problem))
		return command_fail("%s", buffer);
	warn(&settings);
	if (print)
		config_print(&settings, stdout);
	else if (!settings.config_path.count)
		puts("There is no " DEFAULT_CONFIG_PATH ", so the defaults apply.");
	else
		printf("%s is valid: %u rule%s, %s.\n", NAME_TEXT(path ?: DEFAULT_CONFIG_PATH),
		       settings.rule_count, settings.rule_count == 1 ? "" : "s",
		       settings.dry_run ? "dry run" : "enforcing");
	return EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "config", required_argument, NULL, 'c' },
		{ "print", no_argument, NULL, 'p' },
		{ 0 },
	};
	const char *path = NULL;
	bool print = false;

	for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
		if (option == 'c')
			path = optarg;
		else if (option == 'p')
			print = true;
		else
			return command_bad_option();
	}
	if (argc - optind > (path ? 0 : 1))
		return command_misused("give one file");
	return check(path ?: argv[optind], print);
}

COMMAND(.name = "check", .summary = "Check a configuration file",
	.help = "Usage: oomward check [--print] [FILE]\n"
		"Checks FILE, or " DEFAULT_CONFIG_PATH ", and names the first mistake.\n\n"
		"  --print  show every setting as it was understood, defaults included\n",
	.run = run);
