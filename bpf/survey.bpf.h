/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Copies a domain's processes and cgroups onto a desk, without /proc, a lock or an allocation. */
#pragma once

#include "task.bpf.h"

#define MAX_PROCESS_DEPTH 64
#define MAX_COUNTED_CHILDREN 64
#define STUCK_AFTER_NS SECOND_NS

static __always_inline __u32 desk_owner(void)
{
	return current_pid() == controls.agent_pid ? DESK_AGENT : DESK_COMMAND;
}

static __always_inline struct desk *own_desk(void)
{
	__u32 owner = desk_owner();

	return bpf_map_lookup_elem(&desks, &owner);
}

/* The compiler would otherwise check one copy of the index and use another. */
#define BOUNDED(array, index)                                                                      \
	({                                                                                         \
		typeof(&(array)[0]) element_ = NULL;                                               \
		__u64 checked_ = (index);                                                          \
		barrier_var(checked_);                                                             \
		if (checked_ < sizeof(array) / sizeof((array)[0])) {                               \
			barrier_var(checked_);                                                     \
			element_ = &(array)[checked_];                                             \
		}                                                                                  \
		element_;                                                                          \
	})

struct slot_search {
	struct desk *desk;
	__u64 id;
	__u32 slot;
};

static long try_next_slot(__u64 index, struct slot_search *search)
{
	__u32 slot = (__u32)((search->id * 0x9e3779b97f4a7c15 >> 40) + index) % DESK_CGROUP_SLOTS;
	__u32 taken = search->desk->cgroup_slots[slot];
	struct cgroup_facts *facts = BOUNDED(search->desk->snapshot.cgroups, taken - 1);

	search->slot = slot;
	return !facts || facts->handle.id == search->id;
}

static __always_inline void describe_cgroup(struct cgroup_facts *facts, address_t cgroup)
{
	address_t memcg = cgroup_memcg(cgroup);
	address_t attributes = READ_ADDRESS(cgroup, cgroup, kn, iattr);

	*facts = (struct cgroup_facts){ .handle = cgroup_handle(cgroup), .parent_index = NO_INDEX };
	facts->owner_uid = attributes ? READ(kernfs_iattrs, attributes, ia_uid.val) : 0;
	facts->attribute_stamp = user_attribute_stamp(attributes);
	if (!memcg)
		return;
	facts->usage_bytes = memcg_usage_bytes(memcg);
	facts->reserved_bytes = limit_bytes(
		max_u64(READ(mem_cgroup, memcg, memory.min), READ(mem_cgroup, memcg, memory.low)));
	facts->kills_as_group = !!READ(mem_cgroup, memcg, oom_group);
	facts->is_full = facts->usage_bytes >= memcg_ceiling_bytes(memcg) / 16 * 15;
}

/* The cgroup's index, after adding it if it is new; NO_INDEX if the desk is full. */
__noinline __u32 place_cgroup(address_t cgroup)
{
	struct slot_search search = { .desk = own_desk(), .id = cgroup_handle(cgroup).id };
	struct snapshot *snapshot;
	struct cgroup_facts *facts;
	__u64 offset;
	__u16 *slot;

	if (!search.desk)
		return NO_INDEX;
	snapshot = &search.desk->snapshot;
	bpf_loop(DESK_CGROUP_SLOTS, try_next_slot, &search, 0);
	slot = BOUNDED(search.desk->cgroup_slots, search.slot);
	if (slot && *slot)
		return *slot - 1U;
	facts = BOUNDED(snapshot->cgroups, snapshot->cgroup_count);
	offset = snapshot->name_bytes;
	if (!slot || !facts || offset >= SNAPSHOT_NAME_BYTES)
		return NO_INDEX;
	describe_cgroup(facts, cgroup);
	facts->name_offset = (__u16)offset;
	snapshot->names[offset] = '\0';
	snapshot->name_bytes +=
		(__u32)max_u64(1, not_negative((__u64)bpf_probe_read_kernel_str(
					  snapshot->names + offset, CGROUP_NAME_BYTES,
					  (const void *)READ_ADDRESS(cgroup, cgroup, kn, name))));
	*slot = (__u16)++snapshot->cgroup_count;
	return snapshot->cgroup_count - 1;
}

struct lineage {
	struct snapshot *snapshot;
	address_t cgroup;
	__u32 index;
};

static long link_next_cgroup(__u64 step, struct lineage *lineage)
{
	struct cgroup_facts *facts = BOUNDED(lineage->snapshot->cgroups, lineage->index);

	lineage->cgroup = css_parent(lineage->cgroup);
	if (!facts || !lineage->cgroup || facts->parent_index != NO_INDEX)
		return 1;
	lineage->index = place_cgroup(lineage->cgroup);
	facts->parent_index = (__u16)lineage->index;
	return 0;
}

/* The same, with all its ancestors. Inlined, because the kernel allows only eight frames. */
static __always_inline __u32 add_cgroup(address_t cgroup)
{
	struct desk *desk = own_desk();
	__u32 index = place_cgroup(cgroup);
	struct lineage lineage = { .cgroup = cgroup, .index = index };

	if (!desk)
		return NO_INDEX;
	lineage.snapshot = &desk->snapshot;
	bpf_loop(MAX_CGROUP_DEPTH, link_next_cgroup, &lineage, 0);
	return lineage.index == NO_INDEX ? NO_INDEX : index;
}

/* What a child that has not called exec still shares with its parent. */
__noinline __u64 shared_with_parent_bytes(address_t child)
{
	address_t parent = READ_ADDRESS(task_struct, child, real_parent, group_leader);
	__u32 pid = (__u32)READ(task_struct, child, tgid);
	struct task_entry *entry = bpf_map_lookup_elem(&tasks, &pid);
	__u64 parent_anon_bytes;

	if (!entry || entry->fork_parent != (__u32)READ(task_struct, parent, tgid) ||
	    is_dying(child))
		return 0;
	parent_anon_bytes = task_anon_bytes(parent);
	return minus_u64(min_u64(still_inherited_bytes(entry), parent_anon_bytes),
			 copied_bytes(minus_u64(READ(task_struct, parent, min_flt),
						entry->parent_faults_at_fork),
				      parent_anon_bytes, entry->inherited_bytes));
}

struct child_walk {
	address_t head;
	address_t link;
	__u64 shared_bytes;
};

static long add_next_child(__u64 index, struct child_walk *walk)
{
	walk->link = read_word(walk->link);
	if (!walk->link || walk->link == walk->head)
		return 1;
	walk->shared_bytes =
		max_u64(walk->shared_bytes,
			shared_with_parent_bytes(walk->link - OFFSET(task_struct, sibling)));
	return 0;
}

/* Shared memory goes with its maker only if it has no name and nobody else maps it. */
static __always_inline __u64 own_shmem_bytes(const struct task_entry *entry)
{
	address_t mapping = entry->shmem_mapping;

	if (!mapping || READ(address_space, mapping, host, i_nlink) ||
	    READ(address_space, mapping, i_mmap_writable.counter) > 1)
		return 0;
	return entry->shmem_bytes;
}

/* Shared memory goes last of all, when nothing of the process but its thread is left. */
static __always_inline void describe_exit(struct process_facts *facts, struct task_entry *entry)
{
	address_t thread = last_thread(entry->task);
	bool is_runnable = READ(task_struct, thread, on_rq);
	__u64 now_ns = bpf_ktime_get_ns();

	if (is_runnable || !entry->exit_progress_ns)
		entry->exit_progress_ns = now_ns;
	facts->flags |= PROCESS_DYING |
			(now_ns > entry->exit_progress_ns + STUCK_AFTER_NS ? PROCESS_STUCK : 0);
	facts->living_tid = (__u32)READ(task_struct, thread, pid);
	facts->freed_bytes = max_u64(facts->freed_bytes, entry->growth.level_bytes);
	/* Asleep and not yet exiting: its counters are true, and may show that it was reaped. */
	if (!is_runnable && thread == entry->task && READ_ADDRESS(task_struct, thread, mm))
		facts->freed_bytes = minus_u64(
			facts->freed_bytes, minus_u64(entry->anon_bytes, task_anon_bytes(thread)));
}

static __always_inline __u32 task_process_group(address_t task)
{
	address_t signal = READ_ADDRESS(task_struct, task, signal);

	return (__u32)READ(pid,
			   READ_ELEMENT(signal_struct, signal, pids, ENUM(pid_type, PIDTYPE_PGID)),
			   numbers[0].nr);
}

static __always_inline __u16 namespace_flags(address_t task)
{
	address_t pid = READ_ADDRESS(task_struct, task, thread_pid);
	__u64 level = READ(pid, pid, level);
	address_t innermost = pid + OFFSET(pid, numbers) + level * bpf_core_type_size(struct upid);

	if (!level)
		return 0;
	return PROCESS_IN_PID_NAMESPACE |
	       (READ(upid, innermost, nr) == 1 ? PROCESS_NAMESPACE_INIT : 0);
}

static __always_inline void describe_process(struct process_facts *facts, struct task_entry *entry)
{
	address_t task = entry->task;
	struct child_walk children = { .head = task + OFFSET(task_struct, children),
				       .shared_bytes = shared_with_parent_bytes(task) };

	children.link = children.head;
	facts->children =
		(__u16)(bpf_loop(MAX_COUNTED_CHILDREN + 1, add_next_child, &children, 0) - 1);
	__builtin_memcpy(facts->comm, entry->comm, sizeof(facts->comm));
	facts->pid = entry->pid;
	facts->living_tid = entry->living_tid;
	facts->uid = READ(task_struct, task, real_cred, uid.val);
	facts->process_group = task_process_group(task);
	facts->exec_count = (__u32)READ(task_struct, task, self_exec_id);
	facts->faults_per_s = entry->faults_per_s;
	facts->oom_score_adj = (__s16)READ(task_struct, task, signal, oom_score_adj);
	facts->flags = namespace_flags(task) | (entry->is_stalled ? PROCESS_STALLED : 0) |
		       (entry->swap_bytes >= MIB ? PROCESS_SWAPPED : 0) |
		       (entry->is_runnable ? PROCESS_RUNNABLE : 0);
	facts->parent_index = NO_INDEX;
	facts->start_ns = entry->start_ns;
	facts->cpu_ns = entry->cpu_ns;
	facts->read_bytes = entry->read_bytes;
	facts->freed_bytes =
		minus_u64(entry->private_bytes, children.shared_bytes) + own_shmem_bytes(entry);
	facts->shared_bytes = children.shared_bytes;
	facts->kernel_size_bytes =
		entry->rss_bytes + entry->swap_bytes + entry->private_bytes - entry->anon_bytes;
	facts->rss_limit_bytes = rss_limit_bytes(task);
	facts->gained_bytes = entry->growth.gained_bytes;
	facts->grew_ns = entry->growth.grew_ns;
	facts->pace_ns = entry->growth.pace_ns;
	if (READ_ADDRESS(task_struct, task, vfork_done))
		facts->freed_bytes = facts->kernel_size_bytes = facts->gained_bytes = 0;
	if (is_dying(task))
		describe_exit(facts, entry);
}

/* The process's index, after adding it if it is new; NO_INDEX if the desk is full. */
__noinline __u32 place_process(__u32 pid)
{
	struct task_entry *entry = bpf_map_lookup_elem(&tasks, &pid);
	struct desk *desk = own_desk();
	struct process_facts *facts;
	__u32 index, cgroup_index;
	__u16 *mark;

	if (!entry || !desk)
		return NO_INDEX;
	mark = desk_owner() == DESK_AGENT ? &entry->desk_indices[0] : &entry->desk_indices[1];
	index = *mark;
	facts = BOUNDED(desk->snapshot.processes, index);
	if (facts && index < desk->snapshot.process_count && facts->pid == pid)
		return index;
	index = desk->snapshot.process_count;
	facts = BOUNDED(desk->snapshot.processes, index);
	cgroup_index = facts ? add_cgroup(task_cgroup(entry->task)) : NO_INDEX;
	if (!facts || cgroup_index == NO_INDEX) {
		desk->snapshot.overflowed = true;
		return NO_INDEX;
	}
	describe_process(facts, entry);
	facts->cgroup_index = (__u16)cgroup_index;
	desk->snapshot.process_count++;
	*mark = (__u16)index;
	return index;
}

struct ancestor_search {
	address_t at;
	address_t wanted;
};

static long climb_cgroups(__u64 index, struct ancestor_search *search)
{
	if (!search->at || search->at == search->wanted)
		return 1;
	search->at = css_parent(search->at);
	return 0;
}

static long climb_processes(__u64 index, struct ancestor_search *search)
{
	if ((__u64)READ(task_struct, search->at, tgid) == search->wanted)
		return 1;
	search->at = READ_ADDRESS(task_struct, search->at, real_parent);
	return 0;
}

__noinline int is_in_cgroup(address_t task, address_t cgroup)
{
	struct ancestor_search search = { task_cgroup(task), cgroup };

	bpf_loop(MAX_CGROUP_DEPTH, climb_cgroups, &search, 0);
	return search.at == cgroup;
}

__noinline int is_in_scope(address_t task)
{
	struct desk *desk = own_desk();
	struct ancestor_search search;

	if (!desk)
		return false;
	if (desk->request.within && !is_in_cgroup(task, desk->request.within))
		return false;
	if (desk->request.tree_root) {
		search = (struct ancestor_search){ task, desk->request.tree_root };
		if (bpf_loop(MAX_PROCESS_DEPTH, climb_processes, &search, 0) == MAX_PROCESS_DEPTH)
			return false;
	}
	if (desk->request.process_group && task_process_group(task) != desk->request.process_group)
		return false;
	return !has_finished_exiting(task) && !(desk->request.skips_dying && is_dying(task));
}

struct family {
	struct snapshot *snapshot;
	address_t task;
	__u32 index;
};

static long link_next_parent(__u64 step, struct family *family)
{
	struct process_facts *facts = BOUNDED(family->snapshot->processes, family->index);

	family->task = READ_ADDRESS(task_struct, family->task, real_parent, group_leader);
	if (!facts || facts->parent_index != NO_INDEX || !is_in_scope(family->task))
		return 1;
	family->index = place_process((__u32)READ(task_struct, family->task, tgid));
	facts->parent_index = (__u16)family->index;
	return 0;
}

/* Adds the process, and its ancestors in scope, if it fits the request. True once the desk is full.
 */
__noinline int survey_process(__u32 pid)
{
	struct task_entry *entry = bpf_map_lookup_elem(&tasks, &pid);
	struct desk *desk = own_desk();
	struct family family;
	__u64 weight_bytes;

	if (!entry || !desk || !is_in_scope(entry->task) || !entry_is_current(entry))
		return 0;
	measure(pid, OCCASION_LOOK);
	weight_bytes = entry->is_stalled ? UNLIMITED_BYTES - 1 : entry_weight_bytes(entry);
	if (pid != desk->request.pid && (weight_bytes < desk->request.floor_bytes ||
					 weight_bytes >= desk->request.ceiling_bytes))
		return 0;
	family = (struct family){ &desk->snapshot, entry->task, place_process(pid) };
	bpf_loop(MAX_PROCESS_DEPTH, link_next_parent, &family, 0);
	return (int)desk->snapshot.overflowed;
}
