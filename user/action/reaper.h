/* SPDX-License-Identifier: BSD-2-Clause */
/* Threads that take a killed process's memory back. That can wait for ever on the victim's lock. */
#pragma once

#include "snapshot/kernel.h"

int reaper_start(struct kernel *kernel);

/* Takes over `pidfd`. Never blocks; a process that no thread is free for exits by itself. */
void reaper_give(int pidfd, uint32_t pid, uint64_t bytes);

/* Whether that process, or with 0 any, is still to be reaped. */
bool reaper_is_busy(uint32_t pid);

/* Whether a reaper is at work on that process, and has not taken longer than its size explains. */
bool reaper_is_freeing(uint32_t pid);
