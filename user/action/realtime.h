/* SPDX-License-Identifier: BSD-2-Clause */
/* The threads between a wall and free memory. A hold makes way for these and no others. */
#pragma once

#include "snapshot/kernel.h"

/* All below threaded interrupts, at 50. */
enum {
	PRIORITY_REAPER = 1,
	PRIORITY_MATCHER = 39,
	PRIORITY_GUARD = 40
};

/* Makes the calling thread one of them. Returns false if it only got nice -20, or nothing. */
bool realtime_enlist(struct kernel *kernel, int priority);

/* Returns once the new thread has enlisted, since it borrows the caller's desk to do so. */
int realtime_start_thread(struct kernel *kernel, const char *name, size_t stack_bytes, int priority,
			  void *(*run)(void *));

/* Treats a thread that will never return to its program as a reaper, and gathers it too. */
bool realtime_lend(uint32_t tid);

/*
 * Keeps them all on the caller's CPU until realtime_scatter(). A hold that has to make way may
 * not get another chance, so only one CPU's should ever have to.
 */
void realtime_gather(void);
void realtime_scatter(void);
