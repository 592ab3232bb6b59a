/* SPDX-License-Identifier: BSD-2-Clause */
/* Threads for a process whose every page is locked. */
#pragma once

#include "base/base.h"

/* Threads that must not run in real time, whatever their creator does. */
#define THREAD_ORDINARY 0

/*
 * Starts a detached thread with a small stack and every signal blocked. It gets that SCHED_FIFO
 * priority where the kernel allows it.
 */
int thread_start(const char *name, size_t stack_bytes, int priority, void *(*run)(void *),
		 void *argument);

/* A counter that threads can sleep on. Ringing never blocks or allocates. */
struct bell {
	_Atomic uint32_t rings;
};

void bell_ring(struct bell *bell);

/* Returns once `rings` differs from `seen`, or after `timeout_ns` (0: no limit), or spuriously. */
void bell_wait(struct bell *bell, uint32_t seen, uint64_t timeout_ns);
