// SPDX-License-Identifier: BSD-2-Clause
/* Loads that time something for the benchmarks, and leave the result as their progress. */
#include "workload.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* Past what the per-CPU page counts can hide. */
#define OVERSHOOT_BYTES (8 * MIB)

/* Takes and frees `mib` every `ms`. Progress: its turns, and the longest in microseconds. */
void load_tick(void)
{
	uint64_t longest_ns = 0;

	process_ready();
	for (uint64_t turns = 1, last_ns = clock_mono_ns();; turns++) {
		uint64_t now_ns;

		sleep_ms(options.ms);
		memory_take(bytes_of(options.mib));
		memory_drop();
		now_ns = clock_mono_ns();
		longest_ns = max_u64(longest_ns, now_ns - last_ns);
		last_ns = now_ns;
		progress_set(turns, longest_ns / MICROSECOND_NS);
	}
}

static uint64_t available_bytes(int meminfo)
{
	static const char key[] = "MemAvailable:";
	char text[256] = "";
	const char *line = pread(meminfo, text, sizeof(text) - 1, 0) > 0 ? strstr(text, key) : NULL;

	if (!line)
		die("/proc/meminfo");
	return strtoull(line + strlen(key), NULL, 10) * KIB;
}

/*
 * After `ms`, takes memory until less than `mib` is available, and exits on SIGTERM.
 * Progress: 1, and the microseconds from that crossing to the signal.
 */
void load_cross(void)
{
	CLOSE_ON_RETURN int meminfo = open("/proc/meminfo", O_RDONLY);
	uint64_t crossed_ns;
	sigset_t term;

	sigemptyset(&term);
	sigaddset(&term, SIGTERM);
	sigprocmask(SIG_BLOCK, &term, NULL);
	process_ready();
	sleep_ms(options.ms);
	while (available_bytes(meminfo) >= bytes_of(options.mib))
		memory_take(HUGE_PAGE_BYTES);
	crossed_ns = clock_mono_ns();
	memory_take(OVERSHOOT_BYTES);
	while (sigwaitinfo(&term, NULL) < 0)
		;
	progress_set(1, (clock_mono_ns() - crossed_ns) / MICROSECOND_NS);
}

/* Progress: how often it did the step, and the nanoseconds that took. */
static void time_steps(void (*step)(uint64_t index), uint64_t count)
{
	uint64_t start_ns;

	process_ready();
	start_ns = clock_mono_ns();
	for (uint64_t index = 0; index < count; index++)
		step(index);
	progress_set(count, clock_mono_ns() - start_ns);
}

static void fault_once(uint64_t index)
{
	(void)index;
	memory_take(PAGE_BYTES);
}

void load_faults(void)
{
	time_steps(fault_once, bytes_of(options.mib) / PAGE_BYTES);
}

static void fork_once(uint64_t index)
{
	(void)index;
	if (process_fork() == 0)
		_exit(0);
	wait(NULL);
}

void load_forks(void)
{
	time_steps(fork_once, (uint64_t)options.count);
}

static char block[64 * KIB];
static int file;

static void read_once(uint64_t index)
{
	if (pread(file, block, sizeof(block), (off_t)(index * sizeof(block))) <= 0)
		die(options.path);
}

void load_reads(void)
{
	file = open(options.path, O_RDONLY);
	time_steps(read_once, bytes_of(options.mib) / sizeof(block));
}
