/* SPDX-License-Identifier: BSD-2-Clause */
/* Pure questions about a snapshot. */
#pragma once

#include <oomward/abi.h>

#include "settings/cgroup_path.h"

static inline const struct cgroup_facts *snapshot_domain(const struct snapshot *snapshot)
{
	return &snapshot->cgroups[snapshot->domain_index];
}

static inline bool snapshot_is_machine(const struct snapshot *snapshot)
{
	return snapshot_domain(snapshot)->handle.id == MACHINE_ID;
}

const struct process_facts *snapshot_find(const struct snapshot *snapshot, uint32_t pid);

/* Whether `cgroup` is `ancestor` or lies below it; both are indices. */
bool snapshot_cgroup_within(const struct snapshot *snapshot, size_t cgroup, size_t ancestor);
bool snapshot_process_within(const struct snapshot *snapshot, size_t process, size_t ancestor);

const char *snapshot_path(const struct snapshot *snapshot, size_t cgroup,
			  char buffer[static CGROUP_PATH_BYTES]);
#define SNAPSHOT_PATH(snapshot, cgroup)                                                            \
	snapshot_path(snapshot, cgroup, (char[CGROUP_PATH_BYTES]){ 0 })

/* Where the kernel kills or, if that comes first, throttles. */
uint64_t gauge_ceiling_bytes(const struct gauge *gauge);

/* Usage less the caches. A cgroup's reclaimable slab is not known, so only some of it counts. */
uint64_t gauge_unreclaimable_bytes(const struct gauge *gauge);

/* Whether it is full, and what cannot be dropped has left little of it to the caches. */
bool gauge_is_squeezed(const struct gauge *gauge);
