/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The hooks that keep the `tasks` map, as processes are born, take memory and end. */
#pragma once

#include "task.bpf.h"

/* A busy process is measured every few jiffies; a growing one, also as it passes these steps. */
#define SAMPLE_EVERY_JIFFIES 4
#define SAMPLE_EVERY_BYTES (4 * MIB)
#define SAMPLE_EVERY_SHARE 32
#define NEWBORN_CPU_NS MILLISECOND_NS

static __always_inline void inherit(struct task_entry *entry, __u32 parent_pid, __u64 parent_faults,
				    __u64 bytes)
{
	entry->fork_parent = parent_pid;
	entry->inherited_bytes = bytes;
	entry->parent_faults_at_fork = parent_faults;
}

/* Run once by the loader, after the other hooks are live. */
SEC("iter/task")
int track_existing(struct bpf_iter__task *context)
{
	address_t task = read_word((address_t)context + OFFSET(bpf_iter__task, task));
	address_t parent = READ_ADDRESS(task_struct, task, real_parent);
	__u32 pid = (__u32)READ(task_struct, task, pid);
	__u32 flags = READ(task_struct, task, flags);
	struct task_entry *entry;

	if (flags & PF_KSWAPD && flags & PF_KTHREAD)
		controls.node_data = READ_ADDRESS(
			kthread, read_word(task + OFFSET(task_struct, worker_private)), data);
	if (!task || pid != (__u32)READ(task_struct, task, tgid) ||
	    track(task, task_anon_bytes(task)))
		return 0;
	entry = bpf_map_lookup_elem(&tasks, &pid);
	if (entry && flags & PF_FORKNOEXEC)
		inherit(entry, (__u32)READ(task_struct, parent, tgid),
			READ(task_struct, parent, group_leader, min_flt),
			min_u64(task_anon_bytes(task), task_anon_bytes(parent)));
	measure(pid, OCCASION_FIRST_SIGHT);
	return 0;
}

/* Every fork pays for this, so it loads fields directly: a READ costs sixty instructions. */
SEC("tp_btf/sched_process_fork")
int on_fork(void *const *arguments)
{
	const struct task_struct *parent = arguments[0], *child = arguments[1];
	struct task_entry *entry;
	__u64 anon_bytes;

	if (child->pid != child->tgid || child->flags & PF_KTHREAD)
		return 0;
	anon_bytes = mm_anon_bytes((address_t)child->mm);
	entry = add_entry((__u32)child->pid, (address_t)child, child->start_time, anon_bytes);
	if (!entry)
		return 0;
	bpf_get_current_comm(entry->comm, sizeof(entry->comm));
	inherit(entry, (__u32)parent->tgid, parent->group_leader->min_flt, anon_bytes);
	entry->rss_bytes = entry->private_bytes = entry->anon_bytes = anon_bytes;
	if (!is_watched(entry->task))
		request_sweep();
	else if (anon_bytes < NOTABLE_BYTES)
		return 0;
	return update_notability(entry->pid, entry->start_ns);
}

SEC("raw_tp/sched_process_exec")
int on_exec(struct bpf_raw_tracepoint_args *context)
{
	__u32 pid = current_pid();
	struct task_entry *entry;

	/* A thread that execs takes over as the leader. */
	track(context->args[0], 0);
	entry = bpf_map_lookup_elem(&tasks, &pid);
	if (!entry)
		return 0;
	entry->fork_parent = 0;
	entry->inherited_bytes = 0;
	measure(pid, OCCASION_FIRST_SIGHT);
	if (!is_watched(entry->task))
		request_sweep();
	return 0;
}

/* Not at exit: until the task is gone, the agent must know that its memory is on its way. */
SEC("tp_btf/sched_process_free")
int on_free(void *const *arguments)
{
	const struct task_struct *task = arguments[0];
	__u32 pid = (__u32)task->pid;
	struct task_entry *entry = bpf_map_lookup_elem(&tasks, &pid);

	if (entry && entry->task == (address_t)task)
		untrack(entry);
	return 0;
}

SEC("raw_tp/cgroup_attach_task")
int on_move(struct bpf_raw_tracepoint_args *context)
{
	measure((__u32)READ(task_struct, context->args[2], tgid), OCCASION_LOOK);
	return 0;
}

SEC("raw_tp/cgroup_rmdir")
int on_rmdir(struct bpf_raw_tracepoint_args *context)
{
	struct cgroup_handle removed = cgroup_handle(context->args[0]);
	struct domain_entry *entry = bpf_map_lookup_elem(&domains, &removed.id);

	/* Every v1 hierarchy numbers its cgroups from 1. */
	if (entry && entry->cgroup == removed.address)
		bpf_map_delete_elem(&domains, &removed.id);
	return 0;
}

/* Counts the charge, and returns whether it is time to measure. */
static __always_inline bool tally_charge(struct tally *tally, __u32 pid, __u64 pages,
					 bool is_newborn)
{
	__u64 period = bpf_jiffies64() / SAMPLE_EVERY_JIFFIES;

	if (tally->pid != pid || tally->period != period)
		*tally = (struct tally){ .pid = pid,
					 .period = period,
					 .due_bytes = is_newborn ? NOTABLE_BYTES : 0 };
	tally->charged_bytes += (__s64)(pages * page_bytes);
	return tally->charged_bytes > (__s64)tally->due_bytes;
}

/* Charges that are not growth are looked at ever more seldom. */
static __always_inline __u64 next_due_bytes(__u64 charged_bytes, __u64 grown_to_bytes)
{
	if (!grown_to_bytes)
		return max_u64(2 * charged_bytes, NOTABLE_BYTES);
	return charged_bytes + max_u64(grown_to_bytes / SAMPLE_EVERY_SHARE,
				       min_u64(grown_to_bytes, SAMPLE_EVERY_BYTES));
}

/*
 * The charge only says when to look: it also counts page cache, which is not growth. The kernel
 * asks for a whole batch, and for less only where that has just failed, as it does at a limit.
 */
SEC("fentry/page_counter_try_charge")
int on_charge(const __u64 *arguments)
{
	struct cpu_state *cpu = this_cpu();
	const struct task_struct *task;
	__u64 pages = arguments[1];
	struct tally *tally;
	bool is_newborn;

	if (!cpu)
		return 0;
	if (pages < CHARGE_BATCH_PAGES) {
		cpu->tally.charged_bytes -= (__s64)((CHARGE_BATCH_PAGES - pages) * page_bytes);
		return 0;
	}
	/* Most processes end before they could matter. */
	task = bpf_get_current_task_btf();
	is_newborn = task->se.sum_exec_runtime < NEWBORN_CPU_NS;
	tally = is_newborn ? &cpu->newborn_tally : &cpu->tally;
	if (tally_charge(tally, (__u32)task->tgid, pages, is_newborn))
		tally->due_bytes = next_due_bytes((__u64)tally->charged_bytes, sample_current());
	return 0;
}

/* The one sign of growth from tasks that are never charged. */
SEC("raw_tp/mm_vmscan_wakeup_kswapd")
int on_kswapd_wakeup(void *context)
{
	if (!is_watched(bpf_get_current_task()))
		request_sweep();
	watch_machine();
	return 0;
}

/* tmpfs and shared memory are in nobody's RSS, or in everybody's: credit whoever fills them. */
SEC("fentry/shmem_add_to_page_cache")
int on_shmem_added(const __u64 *arguments)
{
	address_t mapping = read_word((address_t)&arguments[1]);
	bool is_swapping_in = arguments[3];
	__u32 pid = current_pid();
	struct task_entry *entry = bpf_map_lookup_elem(&tasks, &pid);

	if (!entry || is_swapping_in)
		return 0;
	__sync_fetch_and_add(&entry->shmem_bytes,
			     folio_pages(read_word((address_t)&arguments[0])) * page_bytes);
	if (entry->shmem_mapping != mapping) {
		entry->shmem_mapping = mapping;
		bpf_map_update_elem(&shmem_owners, &mapping, &pid, BPF_ANY);
	}
	return 0;
}

SEC("fentry/shmem_undo_range")
int on_shmem_removed(const __u64 *arguments)
{
	address_t mapping = READ_ADDRESS(inode, read_word((address_t)&arguments[0]), i_mapping);
	__u64 start = arguments[1], last = arguments[2];
	__u64 held_bytes = READ(address_space, mapping, nrpages) * page_bytes;
	__u32 *owner = bpf_map_lookup_elem(&shmem_owners, &mapping);
	struct task_entry *entry = owner ? bpf_map_lookup_elem(&tasks, owner) : NULL;
	bool is_to_the_end = last == ~0ULL;

	/* A dying process keeps its last size: this is only the start of the freeing. */
	if (entry && !is_dying(entry->task))
		entry->shmem_bytes = minus_u64(
			entry->shmem_bytes, is_to_the_end ? minus_u64(held_bytes, start)
							  : min_u64(held_bytes, last - start + 1));
	if (start || !is_to_the_end)
		return 0;
	if (entry && entry->shmem_mapping == mapping)
		entry->shmem_mapping = 0;
	bpf_map_delete_elem(&shmem_owners, &mapping);
	return 0;
}
