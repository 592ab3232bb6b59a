/* SPDX-License-Identifier: BSD-2-Clause */
/* The operator's commands, run by a process of their own so that they cannot delay a kill. */
#pragma once

#include "log/record.h"

/*
 * The runner is this same executable under another name, so main() begins with this call.
 * It returns at once in the agent, and never in the runner.
 */
void hooks_divert(char **argv);

/*
 * Starts the runner if `settings` name any command and it is not running. Call it again after a
 * reload. It shares no page with the agent, so threads and locked memory are no obstacle.
 */
int hooks_start(const struct settings *settings);

/* Never blocks or allocates. Does nothing for an empty `command`. */
void hooks_run(const struct settings *settings, struct string_list command,
	       const struct record *record);

void hooks_stop(void);
