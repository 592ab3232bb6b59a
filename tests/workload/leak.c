// SPDX-License-Identifier: BSD-2-Clause
/* Loads of one process that holds memory. */
#include "workload.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define STEPS_PER_S 50
#define FAST_STEP_BYTES (256 * KIB)
/* More than any guest has. */
#define ENDLESS_BYTES (15 * GIB)

static struct {
	void (*take)(uint64_t bytes);
	uint64_t total_bytes;
	uint64_t step_bytes;
	uint64_t start_ns;
	_Atomic uint64_t claimed_bytes;
	_Atomic uint64_t taken_bytes;
} leak;

static void leak_run(void)
{
	for (;;) {
		uint64_t before = atomic_fetch_add(&leak.claimed_bytes, leak.step_bytes);
		uint64_t bytes = min_u64(leak.step_bytes, minus_u64(leak.total_bytes, before));
		double paced_mib = (double)minus_u64(before, bytes_of(options.head)) / MIB;

		if (!bytes)
			return;
		if (options.rate > 0 && paced_mib > 0)
			sleep_until(leak.start_ns +
				    (uint64_t)(paced_mib / options.rate * SECOND_NS));
		leak.take(bytes);
		if (options.rate > 0 && paced_mib == 0)
			leak.start_ns = clock_mono_ns();
		progress_set(atomic_fetch_add(&leak.taken_bytes, bytes) + bytes,
			     (clock_mono_ns() - leak.start_ns) / MICROSECOND_NS);
	}
}

/* Progress: the bytes taken, and the microseconds that it has leaked for. */
void leak_with(void (*take)(uint64_t bytes), uint64_t total_bytes)
{
	leak.take = take;
	leak.total_bytes = total_bytes ? total_bytes : ENDLESS_BYTES;
	leak.step_bytes = options.rate > 0 ? bytes_of(options.rate / STEPS_PER_S) : FAST_STEP_BYTES;
	if (strcmp(options.as, "populate") == 0)
		leak.step_bytes = leak.total_bytes;
	process_ready();
	leak.start_ns = clock_mono_ns();
	for (int i = 1; i < (int)options.threads; i++)
		thread_spawn(leak_run);
	leak_run();
	if (options.then)
		exit(0);
	process_rest();
}

void load_flat(void)
{
	memory_take(bytes_of(options.mib));
	process_ready();
	process_rest();
}

void load_leak(void)
{
	leak_with(memory_take, bytes_of(options.mib));
}

void load_churn(void)
{
	process_ready();
	for (;;) {
		memory_take(bytes_of(options.mib));
		sleep_ms(options.ms);
		memory_drop();
		sleep_ms(options.ms);
	}
}

/* Writes `head` or `mib` once, which is its progress, then touches `mib` of that at random. */
void load_thrash(void)
{
	uint64_t pages = bytes_of(options.mib) / PAGE_BYTES;
	uint64_t bytes = max_u64(pages * PAGE_BYTES, bytes_of(options.head));
	char *start = memory_map(bytes, MAP_PRIVATE);

	process_ready();
	memory_touch(start, bytes);
	progress_set(bytes, 0);
	for (;;)
		memory_touch(start + random_next() % pages * PAGE_BYTES, PAGE_BYTES);
}

void load_reserve(void)
{
	uint64_t bytes = bytes_of(options.mib);
	char *start = memory_map(bytes, MAP_PRIVATE);

	for (uint64_t offset = 0; offset < bytes; offset += 256 * MIB)
		memory_touch(start + offset, PAGE_BYTES);
	process_ready();
	process_rest();
}

/* Keeps one page in sixteen, locked, so that compaction can be told not to move it. */
void load_fragment(void)
{
	uint64_t bytes = bytes_of(options.mib), stride = 16 * PAGE_BYTES;
	char *start = memory_map(bytes, MAP_PRIVATE | MAP_POPULATE);

	for (uint64_t offset = 0; offset < bytes; offset += stride)
		madvise(start + offset, stride - PAGE_BYTES, MADV_DONTNEED);
	if (mlock2(start, bytes, MLOCK_ONFAULT) < 0)
		die("mlock2");
	process_ready();
	process_rest();
}

/*
 * Robson's worst case for an allocator that cannot move blocks: fill `mib`, free every other
 * block, double the size. No new block fits a hole, so the heap grows while the live data does not.
 * Blocks stay under malloc's threshold for a mapping of their own, whose holes would be returned.
 */
static void robson_take(uint64_t bytes)
{
	static void *blocks[1 << 18];
	static size_t count, block_bytes = 512;
	static uint64_t live_bytes;

	for (uint64_t taken = 0; taken < bytes; taken += block_bytes) {
		if (live_bytes >= bytes_of(options.mib) || count == COUNT_OF(blocks)) {
			for (size_t i = 0; i < count; i += 2)
				free(blocks[i]);
			count = live_bytes = 0;
			block_bytes = min_u64(2 * block_bytes, 64 * KIB);
		}
		blocks[count] = malloc(block_bytes);
		if (!blocks[count])
			die("malloc");
		memory_touch(blocks[count++], block_bytes);
		live_bytes += block_bytes;
	}
}

void load_robson(void)
{
	leak_with(robson_take, 0);
}
