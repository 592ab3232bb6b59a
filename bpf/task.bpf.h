/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Measures one process into its entry of the `tasks` map. */
#pragma once

#include "notice.bpf.h"

/* Summing every thread's faults is left to sweeps when it would slow the process itself. */
#define MAX_THREADS_IN_HOOK 16
#define MAX_THREADS 4096
#define STEADY_FAULTS_NS (50 * MILLISECOND_NS)
#define KERNEL_BOUND_JIFFIES 4
#define RECENT_DISK_WAIT_NS (2 * SECOND_NS)

enum occasion {
	OCCASION_CHARGE, /* the process is taking memory right now */
	OCCASION_LOOK,
	OCCASION_FIRST_SIGHT, /* nothing is known of its past */
};

/* Tasks of the root cgroup are never charged, so only sweeps can see them grow. */
static __always_inline bool is_watched(address_t task)
{
	return controls.has_charge_hook && css_parent(task_memcg(task));
}

static __always_inline bool is_dying(address_t task)
{
	return READ(task_struct, task, signal, flags) & SIGNAL_GROUP_EXIT;
}

static __always_inline bool has_finished_exiting(address_t task)
{
	return READ(task_struct, task, exit_state) &&
	       READ(task_struct, task, signal, nr_threads) <= 1;
}

/* Threads leave the list as they end, so of a dying process this is the one that tears it down. */
static __always_inline address_t last_thread(address_t task)
{
	return READ_ADDRESS(task_struct, task, signal, thread_head.prev) -
	       OFFSET(task_struct, thread_node);
}

/* The address outlives the task if the hook that frees it was skipped. */
static __always_inline bool entry_is_current(const struct task_entry *entry)
{
	return (__u32)READ(task_struct, entry->task, tgid) == entry->pid &&
	       READ(task_struct, entry->task, start_time) == entry->start_ns;
}

struct thread_walk {
	address_t head;
	address_t link;
	address_t mm; /* the main thread loses its own when it exits first */
	__u64 min_faults;
	__u64 maj_faults;
	__u64 cpu_ns;
	__u64 read_bytes;
	__u32 tid;
	__u32 user_time;
	bool is_runnable;
	bool is_waiting;
	bool is_in_memory_stall;
};

static long add_next_thread(__u64 index, struct thread_walk *walk)
{
	address_t thread;

	walk->link = read_word(walk->link);
	if (!walk->link || walk->link == walk->head)
		return 1;
	thread = walk->link - OFFSET(task_struct, thread_node);
	if (!walk->mm) {
		walk->mm = READ_ADDRESS(task_struct, thread, mm);
		walk->tid = (__u32)READ(task_struct, thread, pid);
	}
	walk->min_faults += READ(task_struct, thread, min_flt);
	walk->maj_faults += READ(task_struct, thread, maj_flt);
	walk->cpu_ns += READ(task_struct, thread, se.sum_exec_runtime);
	walk->read_bytes += task_read_bytes(thread);
	walk->user_time += (__u32)READ(task_struct, thread, utime);
	walk->is_runnable |= !!READ(task_struct, thread, on_rq);
	walk->is_in_memory_stall |= uses_psi && task_in_memory_stall(thread);
	walk->is_waiting |= READ(task_struct, thread, in_iowait) ||
			    READ_ADDRESS(task_struct, thread, reclaim_state);
	return 0;
}

/* The average over about the last second. */
static __always_inline __u32 next_fault_rate(__u32 rate, __u64 faults, __u64 elapsed_ns)
{
	__u64 elapsed_us = elapsed_ns / MICROSECOND_NS;

	return (__u32)min_u64((rate + faults) * 1000000 / (1000000 + elapsed_us), ~0U);
}

/* Returns the process's address space. */
__noinline address_t count_threads(__u32 pid, __u64 now_ns)
{
	struct task_entry *entry = bpf_map_lookup_elem(&tasks, &pid);
	struct thread_walk walk = { 0 };
	__u32 jiffy = (__u32)bpf_jiffies64();
	address_t signal;

	if (!entry)
		return 0;
	signal = READ_ADDRESS(task_struct, entry->task, signal);
	walk.head = walk.link = signal + OFFSET(signal_struct, thread_head);
	walk.min_faults = READ(signal_struct, signal, min_flt);
	walk.maj_faults = READ(signal_struct, signal, maj_flt);
	walk.cpu_ns = READ(signal_struct, signal, sum_sched_runtime);
	bpf_loop(MAX_THREADS, add_next_thread, &walk, 0);

	entry->faults_per_s = next_fault_rate(
		entry->faults_per_s,
		minus_u64(walk.min_faults + walk.maj_faults, entry->min_faults + entry->maj_faults),
		minus_u64(now_ns, entry->counted_ns));
	if (walk.maj_faults > entry->maj_faults)
		entry->faulted_in_ns = now_ns;
	if (walk.read_bytes > entry->read_bytes)
		entry->read_ns = now_ns;
	if (walk.user_time != entry->user_time)
		entry->user_jiffy = jiffy;
	entry->user_time = walk.user_time;
	/* On a fast disk, thrashing waits little: the time goes in the kernel's own work. */
	walk.is_waiting |= walk.is_runnable && jiffy - entry->user_jiffy > KERNEL_BOUND_JIFFIES &&
			   now_ns < entry->faulted_in_ns + STEADY_FAULTS_NS;
	/* Only PSI can tell a read() of evicted pages from a first one. */
	entry->is_stalled =
		((walk.is_waiting || walk.is_in_memory_stall) &&
		 now_ns < entry->faulted_in_ns + RECENT_DISK_WAIT_NS) ||
		(walk.is_in_memory_stall && now_ns < entry->read_ns + RECENT_DISK_WAIT_NS);
	entry->is_runnable = walk.is_runnable;
	entry->min_faults = walk.min_faults;
	entry->maj_faults = walk.maj_faults;
	entry->living_tid = walk.tid;
	entry->cpu_ns = walk.cpu_ns;
	entry->read_bytes = walk.read_bytes;
	entry->counted_ns = now_ns;
	return walk.mm;
}

/* Copying a shared page is a fault that leaves RSS as it was. */
static __always_inline __u64 copied_bytes(__u64 faults, __u64 anon_bytes, __u64 inherited_bytes)
{
	return min_u64(minus_u64(faults * page_bytes, minus_u64(anon_bytes, inherited_bytes)),
		       inherited_bytes);
}

static __always_inline __u64 still_inherited_bytes(const struct task_entry *entry)
{
	return entry->inherited_bytes -
	       copied_bytes(entry->min_faults, entry->anon_bytes, entry->inherited_bytes);
}

static __always_inline __u64 entry_weight_bytes(const struct task_entry *entry)
{
	return max_u64(entry->private_bytes, entry->growth.level_bytes);
}

/* Returns the level for `struct growth`: what the process itself has added to the domain. */
static __always_inline __u64 read_sizes(struct task_entry *entry, address_t mm)
{
	__u64 anon_pages = mm_pages(mm, MM_ANON);
	__u64 shmem_pages = mm_pages(mm, MM_SHMEM);

	entry->rss_bytes = (anon_pages + shmem_pages + mm_pages(mm, MM_FILE)) * page_bytes;
	entry->swap_bytes = mm_pages(mm, MM_SWAP) * page_bytes;
	entry->anon_bytes = anon_pages * page_bytes + entry->swap_bytes;
	entry->private_bytes =
		entry->anon_bytes + (__u64)READ(mm_struct, mm, pgtables_bytes.counter);
	entry->inherited_bytes = min_u64(entry->inherited_bytes, entry->anon_bytes);
	return minus_u64(entry->private_bytes, still_inherited_bytes(entry)) +
	       (controls.has_shmem_hooks ? entry->shmem_bytes : shmem_pages * page_bytes);
}

__noinline int update_notability(__u32 pid, __u64 now_ns)
{
	struct task_entry *entry = bpf_map_lookup_elem(&tasks, &pid);
	bool is_notable;

	if (!entry)
		return 0;
	is_notable = entry_weight_bytes(entry) >= NOTABLE_BYTES || !is_watched(entry->task) ||
		     now_ns < max_u64(entry->read_ns, entry->faulted_in_ns) + RECENT_DISK_WAIT_NS;
	if (is_notable == entry->is_notable)
		return 0;
	if (!is_notable) {
		bpf_map_delete_elem(&notable, &pid);
	} else if (bpf_map_update_elem(&notable, &pid, &pid, BPF_ANY)) {
		controls.notable_overflowed = true;
		return 0;
	}
	entry->is_notable = is_notable;
	return 0;
}

/* Returns whether the process's level has changed. */
__noinline int measure(__u32 pid, enum occasion occasion)
{
	struct task_entry *entry = bpf_map_lookup_elem(&tasks, &pid);
	__u64 now_ns = bpf_ktime_get_ns();
	bool has_changed = false;
	address_t mm = 0;

	/* Two threads that measured at once would each count the same gain. */
	if (!entry || __sync_lock_test_and_set(&entry->is_being_measured, 1))
		return false;
	if (occasion == OCCASION_CHARGE &&
	    READ(task_struct, entry->task, signal, nr_threads) > MAX_THREADS_IN_HOOK)
		mm = READ_ADDRESS(task_struct, bpf_get_current_task(), mm);
	else
		mm = count_threads(pid, now_ns);
	bpf_probe_read_kernel(entry->comm, sizeof(entry->comm),
			      (const void *)(entry->task + OFFSET(task_struct, comm)));

	/* A dying process keeps its last size: its counters fall before its pages are free. */
	if (mm && !is_dying(entry->task)) {
		__u64 level_bytes = read_sizes(entry, mm);

		has_changed = level_bytes != entry->growth.level_bytes;
		if (occasion == OCCASION_FIRST_SIGHT)
			growth_start(&entry->growth, level_bytes, now_ns);
		else
			growth_update(&entry->growth, level_bytes, now_ns,
				      occasion == OCCASION_CHARGE || !is_watched(entry->task));
	}
	if (occasion == OCCASION_FIRST_SIGHT)
		entry->read_ns = entry->faulted_in_ns = entry->faults_per_s = 0;
	entry->is_being_measured = 0;
	update_notability(pid, now_ns);
	return has_changed;
}

static const struct task_entry empty_entry;

/* An empty entry, in place of any that an earlier owner of the pid has left. */
static __always_inline struct task_entry *add_entry(__u32 pid, address_t leader, __u64 start_ns,
						    __u64 anon_bytes)
{
	bool is_crowded = controls.task_count >= small_task_capacity;
	bool is_new = (!is_crowded || anon_bytes >= NOTABLE_BYTES) &&
		      !bpf_map_update_elem(&tasks, &pid, &empty_entry, BPF_NOEXIST);
	struct task_entry *entry = bpf_map_lookup_elem(&tasks, &pid);

	if (!entry) {
		controls.tasks_overflowed |= is_crowded;
		return NULL;
	}
	if (is_new) {
		__sync_fetch_and_add(&controls.task_count, 1);
	} else {
		__builtin_memset(entry, 0, sizeof(*entry));
		bpf_map_delete_elem(&notable, &pid);
	}
	entry->pid = pid;
	entry->start_ns = entry->counted_ns = start_ns;
	growth_start(&entry->growth, 0, start_ns);
	entry->task = leader;
	return entry;
}

/* Returns 0 if it has made a new entry for the process that `leader` leads. */
__noinline int track(address_t leader, __u64 anon_bytes)
{
	__u32 pid = (__u32)READ(task_struct, leader, tgid);
	struct task_entry *entry = bpf_map_lookup_elem(&tasks, &pid);

	if (READ(task_struct, leader, flags) & PF_KTHREAD ||
	    (entry && entry->task == leader && entry_is_current(entry)))
		return -1;
	return add_entry(pid, leader, READ(task_struct, leader, start_time), anon_bytes) ? 0 : -1;
}

static __always_inline void untrack(const struct task_entry *entry)
{
	__u32 pid = entry->pid;

	if (entry->is_notable)
		bpf_map_delete_elem(&notable, &pid);
	if (!bpf_map_delete_elem(&tasks, &pid))
		__sync_fetch_and_add(&controls.task_count, -1);
}

static __always_inline __u64 mm_anon_bytes(address_t mm)
{
	return mm ? (mm_pages(mm, MM_ANON) + mm_pages(mm, MM_SWAP)) * page_bytes : 0;
}

static __always_inline __u64 task_anon_bytes(address_t task)
{
	return mm_anon_bytes(READ_ADDRESS(task_struct, task, mm));
}

static __always_inline __u64 rss_limit_bytes(address_t task)
{
	return read_word(READ_ADDRESS(task_struct, task, signal) + OFFSET(signal_struct, rlim) +
			 RLIMIT_RSS * (__u64)bpf_core_type_size(struct rlimit));
}

static __always_inline void report_if_large(struct task_entry *entry)
{
	__u64 bytes = entry_weight_bytes(entry);

	entry->reported_bytes = min_u64(entry->reported_bytes, bytes);
	if (bytes >= min_u64(controls.process_limit_bytes, rss_limit_bytes(entry->task)) &&
	    bytes - entry->reported_bytes >= bytes / 64 &&
	    !send_notice(MESSAGE_LARGE_PROCESS, entry->pid, 0, 0))
		entry->reported_bytes = bytes;
}

/* The current process is taking memory. Returns its weight if that has changed, or else 0. */
__noinline __u64 sample_current(void)
{
	address_t task = bpf_get_current_task();
	__u32 pid = current_pid();
	struct task_entry *entry = bpf_map_lookup_elem(&tasks, &pid);
	__u64 weight_bytes = 0;

	if (!entry) {
		track(READ_ADDRESS(task_struct, task, group_leader), task_anon_bytes(task));
	} else if (measure(pid, OCCASION_CHARGE) && entry->is_notable) {
		weight_bytes = entry_weight_bytes(entry);
		entry->has_moved = true;
		request_sweep();
		report_if_large(entry);
	}
	watch_domains_of(task);
	return weight_bytes;
}
