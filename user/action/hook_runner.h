/* SPDX-License-Identifier: BSD-2-Clause */
/* The process that runs hooks, and what the agent shares with it. */
#pragma once

#include <signal.h>

#include "log/queue.h"

/* Its arguments are this name, the queue's descriptor and the agent's pid. */
#define HOOK_RUNNER_NAME "oomward-hooks"

/* Waking it with a signal, unlike a write to a pipe, never waits for memory. */
#define HOOK_WAKE_SIGNAL SIGUSR1

#define HOOK_QUEUE_BYTES (16 * KIB)
#define HOOKS_AT_ONCE 8
#define HOOK_TIMEOUT_NS (30 * SECOND_NS)
#define HOOK_STOP_GRACE_NS SECOND_NS

struct hook_request {
	uint32_t argument_count;
	uint32_t variable_count;
	char strings[12 * KIB]; /* the arguments, then NAME=VALUE */
};

/* Every signal must be blocked. Returns the exit status once the agent has gone. */
int hook_runner_serve(char **argv, uint64_t timeout_ns);
