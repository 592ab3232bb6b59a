// SPDX-License-Identifier: BSD-2-Clause
#include "snapshot/snapshot.h"

#include <string.h>

const struct process_facts *snapshot_find(const struct snapshot *snapshot, uint32_t pid)
{
	for (size_t i = 0; i < snapshot->process_count; i++)
		if (snapshot->processes[i].pid == pid)
			return &snapshot->processes[i];
	return NULL;
}

bool snapshot_cgroup_within(const struct snapshot *snapshot, size_t cgroup, size_t ancestor)
{
	while (cgroup != NO_INDEX && cgroup != ancestor)
		cgroup = snapshot->cgroups[cgroup].parent_index;
	return cgroup != NO_INDEX;
}

bool snapshot_process_within(const struct snapshot *snapshot, size_t process, size_t ancestor)
{
	while (process != NO_INDEX && process != ancestor)
		process = snapshot->processes[process].parent_index;
	return process != NO_INDEX;
}

static const char *name_of(const struct snapshot *snapshot, size_t cgroup)
{
	return snapshot->names + snapshot->cgroups[cgroup].name_offset;
}

static bool has_parent(const struct snapshot *snapshot, size_t cgroup)
{
	return snapshot->cgroups[cgroup].parent_index != NO_INDEX;
}

const char *snapshot_path(const struct snapshot *snapshot, size_t cgroup,
			  char buffer[static CGROUP_PATH_BYTES])
{
	const size_t longest = CGROUP_PATH_BYTES - 1;
	size_t end = 0;

	for (size_t at = cgroup; has_parent(snapshot, at); at = snapshot->cgroups[at].parent_index)
		end += 1 + strlen(name_of(snapshot, at));
	buffer[0] = '/';
	buffer[min_u64(end ?: 1, longest)] = '\0';
	for (size_t at = cgroup, start = end; start; at = snapshot->cgroups[at].parent_index) {
		size_t length = strlen(name_of(snapshot, at));

		start -= 1 + length;
		if (start >= longest)
			continue;
		buffer[start] = '/';
		memcpy(buffer + start + 1, name_of(snapshot, at),
		       min_u64(length, longest - start - 1));
	}
	if (end > longest)
		memset(buffer + longest - 3, '.', 3);
	return buffer;
}

uint64_t gauge_ceiling_bytes(const struct gauge *gauge)
{
	return min_u64(gauge->limit_bytes, gauge->high_bytes);
}

uint64_t gauge_unreclaimable_bytes(const struct gauge *gauge)
{
	uint64_t bytes = minus_u64(gauge->usage_bytes, gauge->cache_bytes + gauge->slab_bytes);

	/* Page tables, stacks and sockets seldom outweigh a quarter of the memory they serve. */
	return gauge->is_machine ? bytes
				 : min_u64(bytes, gauge->anon_bytes + gauge->anon_bytes / 4);
}

bool gauge_is_squeezed(const struct gauge *gauge)
{
	uint64_t ceiling = gauge_ceiling_bytes(gauge);
	uint64_t room = gauge->is_machine ? gauge->high_watermark_room_bytes
					  : minus_u64(ceiling, gauge->usage_bytes);
	/* What kswapd keeps free is no more use to the caches than what jobs hold. */
	uint64_t left = gauge->is_machine ? room + gauge->cache_bytes + gauge->slab_bytes
					  : minus_u64(ceiling, gauge_unreclaimable_bytes(gauge));
	/* The machine's cache also holds every program's code. */
	uint64_t least = ceiling / (gauge->is_machine ? 7 : 10);

	/* Finished writes to swap free memory in bursts, which the reads take long to fill. */
	return (room <= ceiling / 32 || gauge->may_swap) &&
	       left <= min_u64(least, 256 * MIB + ceiling / 100);
}
