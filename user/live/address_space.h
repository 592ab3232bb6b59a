/* SPDX-License-Identifier: BSD-2-Clause */
/* What a process has mapped, how much of that is in memory, and the gaps in between. */
#pragma once

#include "host/host.h"

/* A wider gap is the kernel's layout, such as the one below the stack, and no doing of the program.
 */
#define HOLE_MAX_BYTES GIB

struct gaps {
	uint64_t count;
	uint64_t total_bytes;
	uint64_t largest_bytes;
};

struct address_space {
	uint64_t virtual_bytes;
	uint64_t resident_bytes; /* the sum of the next three */
	uint64_t anonymous_bytes;
	uint64_t file_bytes;
	uint64_t shmem_bytes;
	uint64_t swapped_bytes;
	uint64_t page_table_bytes;
	uint64_t untouched_bytes; /* mapped, but neither resident nor swapped */

	bool has_regions; /* reading them takes the right to trace the process */
	uint64_t region_count;
	struct gaps free;  /* all below its highest region */
	struct gaps holes; /* those of less than HOLE_MAX_BYTES */
};

/* From any living thread. It can block, for as long as the process's mappings are locked. */
int address_space_read(const struct host *host, pid_t tid, struct address_space *space);
