// SPDX-License-Identifier: BSD-2-Clause
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/command.h"

extern const struct command *__start_commands[] __attribute__((weak));
extern const struct command *__stop_commands[] __attribute__((weak));

static char program_name[64] = "oomward";

__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list arguments)
{
	fprintf(stderr, "%s: ", program_name);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
}

int command_fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	complain(format, arguments);
	va_end(arguments);
	return EXIT_FAILURE;
}

int command_bad_option(void)
{
	fprintf(stderr, "Try '%s --help'.\n", program_name);
	return EXIT_USAGE;
}

int command_misused(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	complain(format, arguments);
	va_end(arguments);
	return command_bad_option();
}

static bool asks_for_help(const char *argument)
{
	return !strcmp(argument, "--help") || !strcmp(argument, "-h");
}

static void list_commands(FILE *out)
{
	fputs("Usage: oomward COMMAND [OPTION]...\n"
	      "Kills the job that exhausts memory, just ahead of the kernel.\n\n",
	      out);
	for (const struct command **entry = __start_commands; entry < __stop_commands; entry++)
		fprintf(out, "  %-9s %s\n", (*entry)->name, (*entry)->summary);
	fputs("\n'oomward COMMAND --help' lists a command's options.\n", out);
}

static int run_command(const struct command *command, int argc, char **argv)
{
	snprintf(program_name, sizeof(program_name), "oomward %s", command->name);
	for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
		if (asks_for_help(argv[i])) {
			fputs(command->help, stdout);
			return EXIT_SUCCESS;
		}
	}
	argv[0] = program_name;
	return command->run(argc, argv);
}

static int dispatch(int argc, char **argv)
{
	if (argc < 2) {
		list_commands(stderr);
		return EXIT_USAGE;
	}
	if (asks_for_help(argv[1]) || !strcmp(argv[1], "help")) {
		list_commands(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[1], "--version")) {
		puts("oomward " OOMWARD_VERSION);
		return EXIT_SUCCESS;
	}
	for (const struct command **entry = __start_commands; entry < __stop_commands; entry++)
		if (!strcmp((*entry)->name, argv[1]))
			return run_command(*entry, argc - 1, argv + 1);
	return command_misused("no command is called '%s'", NAME_TEXT(argv[1]));
}

int main(int argc, char **argv)
{
	int status = dispatch(argc, argv);

	if (fflush(stdout) || ferror(stdout))
		return command_fail("cannot write to standard output");
	return status;
}
