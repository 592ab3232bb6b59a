// SPDX-License-Identifier: BSD-2-Clause
/* The ways to hold memory, chosen with as=. */
#include "workload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#define ARENA_BYTES (16 * GIB)
/* One page of page tables maps this many pages. */
#define TABLE_ENTRIES (HUGE_PAGE_BYTES / PAGE_BYTES)
#define SMALL_MAPPING_BYTES (4 * PAGE_BYTES)

static char *arena;
static _Atomic uint64_t used_bytes;
static int file;
static void (*take)(uint64_t offset, uint64_t bytes);

uint64_t bytes_of(double mib)
{
	return ((uint64_t)(mib * MIB) + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
}

char *memory_map(uint64_t bytes, int flags)
{
	char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			   flags | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (start == MAP_FAILED)
		die("mmap");
	return start;
}

void memory_touch(char *start, uint64_t bytes)
{
	uint64_t step = options.fill ? sizeof(uint64_t) : PAGE_BYTES;

	for (uint64_t offset = 0; offset < bytes; offset += step)
		*(volatile uint64_t *)(start + offset) = options.fill ? random_next() : 1;
}

static void open_private(void)
{
	arena = memory_map(ARENA_BYTES, MAP_PRIVATE);
}

static void open_huge(void)
{
	open_private();
	/* PREEMPT_RT has none. */
	if (access("/sys/kernel/mm/transparent_hugepage", F_OK) < 0)
		return;
	arena += -(uintptr_t)arena % HUGE_PAGE_BYTES;
	if (madvise(arena, ARENA_BYTES - HUGE_PAGE_BYTES, MADV_HUGEPAGE) < 0)
		die("madvise");
}

static void open_shared(void)
{
	arena = memory_map(ARENA_BYTES, MAP_SHARED);
}

static void open_tables(void)
{
	arena = memory_map(ARENA_BYTES * TABLE_ENTRIES, MAP_PRIVATE);
}

static void open_memfd(void)
{
	file = memfd_create("workload", 0);
	if (file < 0)
		die("memfd_create");
}

static void open_file(void)
{
	file = open(options.path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
	if (file < 0)
		die(options.path);
}

static void take_touched(uint64_t offset, uint64_t bytes)
{
	memory_touch(arena + offset, bytes);
}

static void take_locked(uint64_t offset, uint64_t bytes)
{
	if (mlock(arena + offset, bytes) < 0)
		die("mlock");
}

static void take_swapped(uint64_t offset, uint64_t bytes)
{
	take_touched(offset, bytes);
	if (madvise(arena + offset, bytes, MADV_PAGEOUT) < 0)
		die("madvise");
}

static void take_populated(uint64_t offset, uint64_t bytes)
{
	(void)offset;
	memory_map(bytes, MAP_PRIVATE | MAP_POPULATE);
}

/* A read maps the shared zero page, so the table is all that it costs. */
static void take_tables(uint64_t offset, uint64_t bytes)
{
	for (uint64_t page = offset; page < offset + bytes; page += PAGE_BYTES)
		(void)*(volatile char *)(arena + page * TABLE_ENTRIES);
}

/* Neighbours with different flags do not merge. */
static void take_mappings(uint64_t offset, uint64_t bytes)
{
	for (uint64_t at = offset; at < offset + bytes; at += SMALL_MAPPING_BYTES) {
		if (at / SMALL_MAPPING_BYTES % 2 &&
		    madvise(arena + at, SMALL_MAPPING_BYTES, MADV_DONTFORK) < 0)
			die("madvise");
		take_touched(at, SMALL_MAPPING_BYTES);
	}
}

/* write() fails where a fault would wait, and a real writer would try again. */
static void take_written(uint64_t offset, uint64_t bytes)
{
	static const char zeros[64 * KIB];

	for (uint64_t end = offset + bytes; offset < end;) {
		ssize_t written =
			pwrite(file, zeros, min_u64(end - offset, sizeof(zeros)), (off_t)offset);

		if (written < 0 && errno != ENOMEM)
			die("write");
		offset += written > 0 ? (uint64_t)written : 0;
	}
}

static const struct {
	const char *name;
	void (*open)(void);
	void (*take)(uint64_t offset, uint64_t bytes);
} kinds[] = {
	{ "anon", open_private, take_touched },       { "huge", open_huge, take_touched },
	{ "populate", open_private, take_populated }, { "locked", open_private, take_locked },
	{ "swapped", open_private, take_swapped },    { "tables", open_tables, take_tables },
	{ "mappings", open_private, take_mappings },  { "shared", open_shared, take_touched },
	{ "memfd", open_memfd, take_written },        { "file", open_file, take_written },
};

void memory_set_up(void)
{
	/* Debian turns huge pages on for all; only as=huge should get them. */
	if (prctl(PR_SET_THP_DISABLE, strcmp(options.as, "huge") != 0, 0, 0, 0) < 0)
		die("prctl");
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (strcmp(options.as, kinds[i].name) == 0) {
			kinds[i].open();
			take = kinds[i].take;
			return;
		}
	}
	errno = EINVAL;
	die(options.as);
}

void memory_take(uint64_t bytes)
{
	if (bytes)
		take(atomic_fetch_add(&used_bytes, bytes), bytes);
}

/* Gives back private memory. */
void memory_drop(void)
{
	if (madvise(arena, atomic_exchange(&used_bytes, 0), MADV_DONTNEED) < 0)
		die("madvise");
}
