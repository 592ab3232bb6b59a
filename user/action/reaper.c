// SPDX-License-Identifier: BSD-2-Clause
#include "action/reaper.h"

#include <asm/unistd.h>
#include <stdatomic.h>

#include "action/realtime.h"
#include "base/thread.h"

#define REAPER_COUNT 3
#define QUEUE_LENGTH 32
#define STACK_BYTES (3 * KIB)

struct chore {
	_Atomic int pidfd;    /* 0 once a reaper has taken it */
	_Atomic uint32_t pid; /* 0 once it is done */
	uint64_t overdue_ns;
};

/* The kernel releases several gigabytes a second. */
#define SLOWEST_RELEASE_BYTES_PER_MS (256 * KIB)

static struct chore chores[QUEUE_LENGTH];
static struct bell bell;

static bool reap_one(void)
{
	for (struct chore *chore = chores; chore < chores + QUEUE_LENGTH; chore++) {
		int pidfd = atomic_exchange(&chore->pidfd, 0);

		if (!pidfd)
			continue;
		syscall(__NR_process_mrelease, pidfd, 0);
		close(pidfd);
		chore->pid = 0;
		return true;
	}
	return false;
}

static void *reap(void *unused)
{
	(void)unused;
	for (;;) {
		uint32_t seen = bell.rings;

		if (!reap_one())
			bell_wait(&bell, seen, 0);
	}
}

int reaper_start(struct kernel *kernel)
{
	int error = 0;

	for (int i = 0; i < REAPER_COUNT && !error; i++)
		error = realtime_start_thread(kernel, "reaper", STACK_BYTES, PRIORITY_REAPER, reap);
	return error;
}

void reaper_give(int pidfd, uint32_t pid, uint64_t bytes)
{
	for (struct chore *chore = chores; chore < chores + QUEUE_LENGTH; chore++) {
		if (chore->pid)
			continue;
		chore->pid = pid;
		chore->overdue_ns =
			clock_mono_ns() + bytes / SLOWEST_RELEASE_BYTES_PER_MS * MILLISECOND_NS;
		chore->pidfd = pidfd;
		realtime_gather();
		bell_ring(&bell);
		return;
	}
	close(pidfd);
}

bool reaper_is_busy(uint32_t pid)
{
	for (struct chore *chore = chores; chore < chores + QUEUE_LENGTH; chore++)
		if (pid ? chore->pid == pid : chore->pid)
			return true;
	return false;
}

bool reaper_is_freeing(uint32_t pid)
{
	for (struct chore *chore = chores; chore < chores + QUEUE_LENGTH; chore++)
		if (chore->pid == pid)
			return clock_mono_ns() < chore->overdue_ns;
	return false;
}
