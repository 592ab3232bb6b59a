// SPDX-License-Identifier: BSD-2-Clause
#include "live/address_space.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "host/file.h"

/* x86's [vsyscall] page lies among the kernel's addresses. */
#define KERNEL_ADDRESSES_FROM (1ULL << 63)

static void add_gap(struct gaps *gaps, uint64_t bytes)
{
	gaps->count += bytes > 0;
	gaps->total_bytes += bytes;
	gaps->largest_bytes = max_u64(gaps->largest_bytes, bytes);
}

/* Each line starts "FROM-TO ", in ascending order. */
static void read_regions(FILE *maps, struct address_space *space)
{
	uint64_t previous_end = 0;
	size_t capacity = 0;
	char *line = NULL, *dash;

	while (getline(&line, &capacity, maps) > 0) {
		uint64_t start = strtoull(line, &dash, 16), gap_bytes;

		if (*dash != '-' || start >= KERNEL_ADDRESSES_FROM)
			continue;
		gap_bytes = minus_u64(start, previous_end);
		add_gap(&space->free, gap_bytes);
		if (previous_end && gap_bytes < HOLE_MAX_BYTES)
			add_gap(&space->holes, gap_bytes);
		previous_end = strtoull(dash + 1, NULL, 16);
		space->region_count++;
	}
	free(line);
	space->has_regions = space->region_count > 0;
}

int address_space_read(const struct host *host, pid_t tid, struct address_space *space)
{
	char status[16 * KIB], path[PATH_MAX];
	ssize_t length = host_read_process(host, tid, "status", status, sizeof(status));
	FILE *maps;

	if (length < 0)
		return (int)length;
	*space = (struct address_space){
		.virtual_bytes = file_number(status, "VmSize:") * KIB,
		.resident_bytes = file_number(status, "VmRSS:") * KIB,
		.anonymous_bytes = file_number(status, "RssAnon:") * KIB,
		.file_bytes = file_number(status, "RssFile:") * KIB,
		.shmem_bytes = file_number(status, "RssShmem:") * KIB,
		.swapped_bytes = file_number(status, "VmSwap:") * KIB,
		.page_table_bytes = file_number(status, "VmPTE:") * KIB,
	};
	space->untouched_bytes =
		minus_u64(space->virtual_bytes, space->resident_bytes + space->swapped_bytes);
	snprintf(path, sizeof(path), "%s/%d/maps", host->proc, tid);
	maps = fopen(path, "re");
	if (maps) {
		read_regions(maps, space);
		fclose(maps);
	}
	return 0;
}
