/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * How full a cgroup or the machine is, from counters that are always current. memory.stat would
 * be up to two seconds old, and flushing it can block.
 */
#pragma once

#include "maps.bpf.h"

#define MAX_CGROUP_DEPTH 256
#define MAX_WALKED_CGROUPS 65536
#define MAX_LISTED_ZONES 4096

static __always_inline address_t task_memcg(address_t task)
{
	return READ_ELEMENT(css_set, READ_ADDRESS(task_struct, task, cgroups), subsys,
			    ENUM(cgroup_subsys_id, memory_cgrp_id));
}

/* On v2 this can lie below the cgroup that is charged. */
static __always_inline address_t task_cgroup(address_t task)
{
	if (is_cgroup_v1)
		return READ_ADDRESS(mem_cgroup, task_memcg(task), css.cgroup);
	return READ_ADDRESS(task_struct, task, cgroups, dfl_cgrp);
}

static __always_inline address_t cgroup_memcg(address_t cgroup)
{
	return READ_ELEMENT(cgroup, cgroup, subsys, ENUM(cgroup_subsys_id, memory_cgrp_id));
}

/* A cgroup and a mem_cgroup both begin with their cgroup_subsys_state. */
static __always_inline address_t css_parent(address_t css)
{
	return READ_ADDRESS(cgroup_subsys_state, css, parent);
}

static __always_inline struct cgroup_handle cgroup_handle(address_t cgroup)
{
	return (struct cgroup_handle){ .id = READ(cgroup, cgroup, kn, id), .address = cgroup };
}

static __always_inline __u64 limit_bytes(__u64 pages)
{
	return pages >= (~0ULL >> 1) / page_bytes ? UNLIMITED_BYTES : pages * page_bytes;
}

/* The nearer of memory.max and memory.high. */
static __always_inline __u64 memcg_ceiling_bytes(address_t memcg)
{
	return limit_bytes(
		min_u64(READ(mem_cgroup, memcg, memory.max), READ(mem_cgroup, memcg, memory.high)));
}

static __always_inline __u64 memcg_usage_bytes(address_t memcg)
{
	return not_negative((__u64)READ(mem_cgroup, memcg, memory.usage.counter)) * page_bytes;
}

__noinline __u64 memcg_room_bytes(address_t memcg)
{
	__u64 room = minus_u64(limit_bytes(READ(mem_cgroup, memcg, memory.max)),
			       memcg_usage_bytes(memcg));

	if (!is_cgroup_v1)
		return room;
	return min_u64(room,
		       minus_u64(limit_bytes(READ(mem_cgroup, memcg, swap.max)),
				 (__u64)READ(mem_cgroup, memcg, swap.usage.counter) * page_bytes));
}

struct css_walk {
	address_t root;
	address_t css; /* 0 at the end */
	bool is_climbing;
};

/* One step of a pre-order walk. It has reached a new node unless it is climbing. */
static __always_inline void css_walk_step(struct css_walk *walk)
{
	address_t head = walk->css + OFFSET(cgroup_subsys_state, children);
	address_t parent = css_parent(walk->css);
	address_t next = walk->is_climbing ? head : read_word(head);

	if (next == head) {
		head = parent + OFFSET(cgroup_subsys_state, children);
		next = walk->css == walk->root
			       ? 0
			       : read_word(walk->css + OFFSET(cgroup_subsys_state, sibling));
	}
	walk->is_climbing = next == head;
	if (!next)
		walk->css = 0;
	else
		walk->css =
			walk->is_climbing ? parent : next - OFFSET(cgroup_subsys_state, sibling);
}

__noinline __u64 sum_over_zones(address_t counts)
{
	__s64 pages[MAX_ZONES] = { 0 };

	bpf_probe_read_kernel(pages, (__u32)(sizeof(long) * ENUM(zone_type, __MAX_NR_ZONES)),
			      (const void *)counts);
	return (__u64)(pages[0] + pages[1] + pages[2] + pages[3] + pages[4] + pages[5]);
}

__noinline int add_node_lists(address_t memcg_node, struct gauge *gauge)
{
	const __u64 zone_count = ENUM(zone_type, __MAX_NR_ZONES);
	address_t generations = generation_counts(memcg_node);
	__u64 anon_pages = 0, file_pages = 0;

	if (!gauge || !memcg_node)
		return 0;
	for (__u64 zone = 0; zone < MAX_ZONES && zone < zone_count; zone++) {
		__u64 lists[LRU_COUNT];

		bpf_probe_read_kernel(
			lists, sizeof(lists),
			(const void *)(list_counts(memcg_node) + zone * sizeof(lists)));
		anon_pages += lists[INACTIVE_ANON] + lists[ACTIVE_ANON] + lists[UNEVICTABLE];
		file_pages += lists[INACTIVE_FILE] + lists[ACTIVE_FILE];
	}
	for (__u64 row = 0; generations && row < 2 * MAX_GENERATIONS; row += 2) {
		anon_pages += sum_over_zones(generations + row * zone_count * sizeof(long));
		file_pages += sum_over_zones(generations + (row + 1) * zone_count * sizeof(long));
	}
	gauge->anon_bytes += not_negative(anon_pages) * page_bytes;
	gauge->cache_bytes += not_negative(file_pages) * page_bytes;
	return 0;
}

struct list_walk {
	struct css_walk walk;
	struct gauge *gauge;
};

static long add_next_lists(__u64 index, struct list_walk *lists)
{
	__u32 node = (__u32)index % node_count;

	if (!lists->walk.is_climbing)
		add_node_lists(READ_ELEMENT(mem_cgroup, lists->walk.css, nodeinfo, node),
			       lists->gauge);
	if (node == node_count - 1)
		css_walk_step(&lists->walk);
	return !lists->walk.css;
}

/* The lists are not hierarchical, so this visits every descendant, deleted ones included. */
__noinline int gauge_memcg(address_t memcg, struct gauge *gauge)
{
	struct list_walk lists = { .walk = { .root = memcg, .css = memcg }, .gauge = gauge };
	__u64 swap_pages = not_negative((__u64)READ(mem_cgroup, memcg, swap.usage.counter));

	if (!gauge)
		return 0;
	*gauge = (struct gauge){ 0 };
	gauge->limit_bytes = limit_bytes(READ(mem_cgroup, memcg, memory.max));
	gauge->high_bytes = limit_bytes(READ(mem_cgroup, memcg, memory.high));
	gauge->usage_bytes = memcg_usage_bytes(memcg);
	gauge->room_bytes = memcg_room_bytes(memcg);
	gauge->swap_bytes =
		minus_u64(swap_pages * page_bytes, is_cgroup_v1 ? gauge->usage_bytes : 0);
	gauge->may_swap = gauge->swap_bytes >= MIB && controls.swap_has_room &&
			  swap_pages + SWAP_CLUSTER_PAGES < READ(mem_cgroup, memcg, swap.max);
	bpf_loop((__u32)min_u64(2ULL * MAX_WALKED_CGROUPS * node_count, 1 << 23), add_next_lists,
		 &lists, 0);
	return 0;
}

struct zone_walk {
	struct gauge *gauge;
	address_t last_node;
};

static __always_inline __u64 zone_bytes(address_t zone, __u64 item)
{
	return not_negative(READ_ELEMENT(zone, zone, vm_stat, item)) * page_bytes;
}

/* Mirrors should_reclaim_retry(): only what lies above a zone's floor can be had. */
__noinline int add_zone(address_t zone, struct gauge *gauge)
{
	const __u64 lists = ENUM(zone_stat_item, NR_ZONE_INACTIVE_ANON);
	__u64 min_pages = READ_ELEMENT(zone, zone, _watermark, ENUM(zone_watermarks, WMARK_MIN));
	__u64 high_pages = READ_ELEMENT(zone, zone, _watermark, ENUM(zone_watermarks, WMARK_HIGH));
	__u64 floor = page_bytes *
		      (min_pages + READ(zone, zone, watermark_boost) +
		       READ_ELEMENT(zone, zone, lowmem_reserve, ENUM(zone_type, ZONE_MOVABLE)));
	__u64 free = zone_bytes(zone, ENUM(zone_stat_item, NR_FREE_PAGES));
	__u64 file =
		zone_bytes(zone, lists + INACTIVE_FILE) + zone_bytes(zone, lists + ACTIVE_FILE);
	__u64 anon =
		zone_bytes(zone, lists + INACTIVE_ANON) + zone_bytes(zone, lists + ACTIVE_ANON);

	if (!gauge)
		return 0;
	gauge->limit_bytes +=
		minus_u64((__u64)READ(zone, zone, managed_pages.counter) * page_bytes, floor);
	gauge->room_bytes += minus_u64(free, floor);
	gauge->high_watermark_room_bytes +=
		minus_u64(free, floor + (high_pages - min_pages) * page_bytes);
	gauge->cache_bytes += minus_u64(free + file, floor) - minus_u64(free, floor);
	gauge->anon_bytes += anon + zone_bytes(zone, lists + UNEVICTABLE);
	gauge->may_swap |=
		controls.swap_has_room && free + file + anon > floor + controls.machine_slack_bytes;
	return 0;
}

/* 0 past the last. Zones of one node stand together. */
static __always_inline address_t listed_zone(__u64 index)
{
	return read_word(controls.node_data + OFFSET(pglist_data, node_zonelists) +
			 (__u32)index * (__u64)bpf_core_type_size(struct zoneref));
}

static __always_inline __u64 node_bytes(address_t node, __u64 item)
{
	return not_negative(READ_ELEMENT(pglist_data, node, vm_stat, item)) * page_bytes;
}

static long add_next_zone(__u64 index, struct zone_walk *walk)
{
	address_t zone = listed_zone(index);
	address_t node = READ_ADDRESS(zone, zone, zone_pgdat);

	if (!zone)
		return 1;
	add_zone(zone, walk->gauge);
	if (node != walk->last_node)
		walk->gauge->slab_bytes +=
			node_bytes(node, ENUM(node_stat_item, NR_SLAB_RECLAIMABLE_B));
	walk->last_node = node;
	return 0;
}

__noinline int gauge_machine(struct gauge *gauge)
{
	struct zone_walk walk = { .gauge = gauge };

	if (!gauge)
		return 0;
	*gauge = (struct gauge){ .high_bytes = UNLIMITED_BYTES, .is_machine = true };
	bpf_loop(MAX_LISTED_ZONES, add_next_zone, &walk, 0);
	gauge->usage_bytes = minus_u64(gauge->limit_bytes, gauge->room_bytes);
	return 0;
}

struct refault_walk {
	address_t last_node;
	__u64 bytes;
};

static long add_next_refaults(__u64 index, struct refault_walk *walk)
{
	address_t node = READ_ADDRESS(zone, listed_zone(index), zone_pgdat);

	if (node && node != walk->last_node)
		walk->bytes += node_bytes(node, ENUM(node_stat_item, WORKINGSET_REFAULT_ANON)) +
			       node_bytes(node, ENUM(node_stat_item, WORKINGSET_REFAULT_FILE));
	walk->last_node = node;
	return !node;
}

/* A cgroup's own count is behind a table that BTF does not describe. */
__noinline __u64 machine_refault_bytes(void)
{
	struct refault_walk walk = { 0 };

	bpf_loop(MAX_LISTED_ZONES, add_next_refaults, &walk, 0);
	return walk.bytes;
}
