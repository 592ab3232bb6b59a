/* SPDX-License-Identifier: BSD-2-Clause */
/* How a file in this folder becomes `oomward NAME`. */
#pragma once

#include "base/base.h"

#define EXIT_USAGE 2

struct command {
	const char *name;
	const char *summary;               /* one line, for `oomward --help` */
	const char *help;                  /* usage and options, for `oomward NAME --help` */
	int (*run)(int argc, char **argv); /* argv[0] is "oomward NAME"; returns the exit status */
};

#define COMMAND(...)                                                                               \
	static const struct command this_command = { __VA_ARGS__ };                                \
	__attribute__((used, section("commands"))) static const struct command *this_entry =       \
		&this_command

/* Both print "oomward NAME: ..." on standard error and return the exit status. */
int command_fail(const char *format, ...) PRINTF_LIKE(1);
int command_misused(const char *format, ...) PRINTF_LIKE(1);

/* For the default branch after getopt_long(), which has already named the option. */
int command_bad_option(void);
