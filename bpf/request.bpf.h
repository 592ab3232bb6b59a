/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The program that user space runs to ask or tell the others something. */
#pragma once

#include "survey.bpf.h"

#define ENOENT 2
#define EINVAL 22
#define FREEING_TRUSTED_NS (50 * MILLISECOND_NS)
#define SWEEP_STEP_BYTES (64 * KIB)

/* The verifier refuses a call that the compiler has merged with one for another map. */
#define FOR_EACH_ENTRY(map, callback)                                                              \
	({                                                                                         \
		bpf_for_each_map_elem(&(map), callback, NULL, 0);                                  \
		asm volatile("# " #map);                                                           \
	})

struct cgroup_search {
	struct css_walk walk;
	__u64 id;
};

static long search_next_cgroup(__u64 index, struct cgroup_search *search)
{
	if (cgroup_handle(search->walk.css).id == search->id)
		return 1;
	css_walk_step(&search->walk);
	return !search->walk.css;
}

/* The address of the cgroup, or 0. `hint` is tried first, then `domains`, then all of them. */
__noinline address_t find_cgroup(__u64 id, address_t hint)
{
	address_t root = READ_ADDRESS(cgroup, task_cgroup(bpf_get_current_task()), root) +
			 OFFSET(cgroup_root, cgrp);
	struct cgroup_search search = { .walk = { .root = root, .css = root }, .id = id };
	struct domain_entry *entry = bpf_map_lookup_elem(&domains, &id);

	hint = hint ?: entry ? entry->cgroup : 0;
	if (hint)
		return cgroup_handle(hint).id == id ? hint : 0;
	bpf_loop(2 * MAX_WALKED_CGROUPS, search_next_cgroup, &search, 0);
	return cgroup_handle(search.walk.css).id == id ? search.walk.css : 0;
}

__noinline int open_snapshot(int with_gauge)
{
	struct desk *desk = own_desk();
	address_t cgroup, memcg;

	if (!desk)
		return -EINVAL;
	cgroup = find_cgroup(desk->request.domain.id, desk->request.domain.address);
	if (!cgroup)
		return -ENOENT;
	desk->request.domain.address = cgroup;
	desk->snapshot.mono_ns = bpf_ktime_get_ns();
	desk->snapshot.domain_index = add_cgroup(cgroup);
	if (desk->snapshot.domain_index == NO_INDEX)
		return -ENOENT;
	memcg = cgroup_memcg(cgroup);
	if (!with_gauge)
		return 0;
	desk->snapshot.refault_bytes = machine_refault_bytes();
	if (desk->request.domain.id == MACHINE_ID)
		return gauge_machine(&desk->snapshot.gauge);
	desk->snapshot.holds_caller = (__u32)is_in_cgroup(bpf_get_current_task(), cgroup);
	return memcg ? gauge_memcg(memcg, &desk->snapshot.gauge) : -ENOENT;
}

static long survey_next(void *map, const __u32 *pid, void *value, void *context)
{
	return survey_process(*pid) ? 1 : 0;
}

static __always_inline int survey(const struct request *request)
{
	survey_process(request->pid);
	if (!request->ceiling_bytes)
		return 0;
	if (request->is_thorough || controls.notable_overflowed)
		FOR_EACH_ENTRY(tasks, survey_next);
	else
		FOR_EACH_ENTRY(notable, survey_next);
	return 0;
}

/* Catches the end of a climb that the charge hook saw, and all of one that it cannot see. */
__noinline int sweep_process(__u32 pid)
{
	struct task_entry *entry = bpf_map_lookup_elem(&tasks, &pid);
	struct desk *desk = own_desk();
	__u32 before_steps;

	if (!entry || !desk || !entry->task)
		return 0;
	if (!entry_is_current(entry)) {
		untrack(entry);
		return 0;
	}
	if (!entry->has_moved && entry->is_notable && is_watched(entry->task) &&
	    entry_weight_bytes(entry) >= NOTABLE_BYTES)
		return 0;
	entry->has_moved = false;
	before_steps = entry->swept_steps;
	measure(pid, OCCASION_LOOK);
	entry->swept_steps = (__u32)(entry->growth.level_bytes / SWEEP_STEP_BYTES);
	if (entry->swept_steps <= before_steps)
		return 0;
	report_if_large(entry);
	if (is_watched(entry->task))
		return 0;
	desk->changed_count++;
	return watch_domains_of(entry->task);
}

static long sweep_next(void *map, const __u32 *pid, void *value, void *context)
{
	sweep_process(*pid);
	return 0;
}

/* A wall cannot wait for the end of a long sweep. */
static long sweep_next_unless_alarmed(void *map, const __u32 *pid, void *value, void *context)
{
	sweep_process(*pid);
	return controls.unanswered_since_ns ? 1 : 0;
}

static __always_inline int sweep(struct desk *desk)
{
	desk->changed_count = 0;
	if (controls.notable_overflowed) {
		/* The agent is busy here, so no survey can trust the index before it is whole. */
		controls.notable_overflowed = false;
		FOR_EACH_ENTRY(tasks, sweep_next);
	} else {
		FOR_EACH_ENTRY(notable, sweep_next_unless_alarmed);
	}
	return (int)desk->changed_count;
}

static __always_inline int answer(const struct request *request)
{
	struct domain_entry *entry = bpf_map_lookup_elem(&domains, &request->domain.id);
	struct task_entry *victim = bpf_map_lookup_elem(&tasks, &request->pid);

	if (!entry)
		return -ENOENT;
	entry->freeing_until_ns =
		request->next_alarm_ns ? request->next_alarm_ns + FREEING_TRUSTED_NS : 0;
	entry->freeing_thread = victim ? last_thread(victim->task) : 0;
	entry->awaits_grace_period = request->awaits_grace_period;
	entry->stand_aside_until_ns = request->stand_aside_until_ns;
	entry->next_alarm_ns = request->next_alarm_ns;
	entry->quiet_until_ns = request->quiet_until_ns;
	entry->declared_bytes = request->declared_bytes;
	return 0;
}

static long forget_next(void *map, __u64 *id, struct domain_entry *entry, void *context)
{
	*entry = (struct domain_entry){ .cgroup = entry->cgroup };
	return 0;
}

static long forget_next_report(void *map, __u32 *pid, struct task_entry *entry, void *context)
{
	entry->reported_bytes = 0;
	return 0;
}

static __always_inline bool notices_are_crowded(void)
{
	return bpf_ringbuf_query(&notices, BPF_RB_AVAIL_DATA) > controls.ring_bytes / 2;
}

__noinline int notice_process(__u32 pid)
{
	struct task_entry *entry = bpf_map_lookup_elem(&tasks, &pid);

	if (!entry || !entry_is_current(entry))
		return 0;
	report_if_large(entry);
	return watch_domains_of(entry->task);
}

static long notice_next(void *map, const __u32 *pid, void *value, void *context)
{
	notice_process(*pid);
	return notices_are_crowded() ? 1 : 0;
}

static __always_inline int identify(const struct request *request)
{
	struct task_entry *entry = bpf_map_lookup_elem(&tasks, &request->pid);

	if (!entry || entry->start_ns != request->start_ns || !entry_is_current(entry) ||
	    has_finished_exiting(entry->task))
		return -ENOENT;
	return 0;
}

static __always_inline int enlist(void)
{
	for (int i = 0; i < AGENT_MAX_THREADS; i++) {
		if (!controls.agent_threads[i]) {
			controls.agent_threads[i] = bpf_get_current_task();
			return 0;
		}
	}
	return -EINVAL;
}

SEC("syscall")
int request(void *context)
{
	struct desk *desk = own_desk();

	if (!desk)
		return -EINVAL;
	switch (desk->request.operation) {
	case OPERATION_OPEN:
	case OPERATION_GAUGE:
		return open_snapshot(desk->request.operation == OPERATION_GAUGE);
	case OPERATION_SURVEY:
		return survey(&desk->request);
	case OPERATION_ANSWER:
		return answer(&desk->request);
	case OPERATION_FORGET_ANSWERS:
		FOR_EACH_ENTRY(domains, forget_next);
		FOR_EACH_ENTRY(tasks, forget_next_report);
		return 0;
	case OPERATION_NOTICE_ALL:
		watch_machine();
		FOR_EACH_ENTRY(notable, notice_next);
		return notices_are_crowded();
	case OPERATION_SWEEP:
		return sweep(desk);
	case OPERATION_IDENTIFY:
		return identify(&desk->request);
	case OPERATION_ENLIST:
		return enlist();
	default:
		return -EINVAL;
	}
}
