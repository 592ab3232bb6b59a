/* SPDX-License-Identifier: BSD-2-Clause */
/* Signals the process that was ranked, and never one that has since been given its pid. */
#pragma once

#include "snapshot/kernel.h"

/*
 * A process that the signal ends goes to a reaper; signal 0 does only that. With
 * `agent_is_short`, the agent itself is under the limit that has been reached.
 */
int signal_process(struct kernel *kernel, const struct process_facts *process, int signal,
		   bool agent_is_short);
