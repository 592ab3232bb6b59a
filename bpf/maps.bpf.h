/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* All state. Every map is preallocated, and the loader sizes it to the machine. */
#pragma once

#include "compat.bpf.h"

#include <oomward/abi.h>

/* Fixed before loading. */
const volatile __u64 page_bytes = 4096;
const volatile __u32 node_count = 1;
const volatile __u32 small_task_capacity = 1; /* the rest of `tasks` is kept for large ones */
const volatile bool uses_psi = true;
const volatile bool is_cgroup_v1 = false;
const volatile bool may_hold = true;

struct controls controls;

#define MAP(name, map_type, key_type, value_type, entries)                                         \
	struct {                                                                                   \
		__uint(type, map_type);                                                            \
		__type(key, key_type);                                                             \
		__type(value, value_type);                                                         \
		__uint(max_entries, entries);                                                      \
	} name SEC(".maps")

MAP(tasks, BPF_MAP_TYPE_HASH, __u32, struct task_entry, 1);

/* The processes that could matter, so that a decision takes no longer beside idle ones. */
MAP(notable, BPF_MAP_TYPE_HASH, __u32, __u32, 1);

struct domain_entry {
	address_t cgroup;
	__u64 declared_bytes;
	__u64 noticed_usage_bytes;
	__u64 quiet_until_ns;
	__u64 stand_aside_until_ns;
	__u64 next_alarm_ns;
	__u64 freeing_until_ns; /* the agent renews it while memory is on its way */
	address_t freeing_thread;
	__u64 awaits_grace_period;
};

MAP(domains, BPF_MAP_TYPE_LRU_HASH, __u64, struct domain_entry, 1);

/* One thread's failing attempt to get memory. */
struct struggle {
	struct cgroup_handle domain;
	__u64 faults; /* once it changes, the attempt has succeeded */
	__u64 last_round_ns;
	__u64 wall_ns;
	__u64 held_ns;
	__u64 spent_ns; /* of its budget */
	__u64 oom_id;
	__u32 fruitless_rounds;
	__u32 padding;
};

MAP(struggles, BPF_MAP_TYPE_LRU_HASH, __u32, struct struggle, 1);

/* Who filled each tmpfs file, by its address_space. */
MAP(shmem_owners, BPF_MAP_TYPE_LRU_HASH, address_t, __u32, 1);

enum wall_hook {
	HOOK_MEMCG_ROUND,
	HOOK_MACHINE_ROUND,
	HOOK_MACHINE_VERDICT,
	HOOK_COUNT
};

/* What one process has been charged on a CPU since the period began. */
struct tally {
	__u64 pid;
	__u64 period;
	__s64 charged_bytes;
	__u64 due_bytes;
};

struct cpu_state {
	struct tally tally, newborn_tally;
	address_t signalled_task;
	address_t signalling_task;
	__u32 copies_in_use[HOOK_COUNT];
};

MAP(cpu_states, BPF_MAP_TYPE_PERCPU_ARRAY, __u32, struct cpu_state, 1);

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct desk);
	__uint(max_entries, DESK_COUNT);
} desks SEC(".maps");

/* `struct settings`, for commands to read. No program uses it. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, 1);
	__uint(max_entries, 1);
} settings SEC(".maps");

/* Two rings, so that chatter can never crowd out a wall. */
struct ring {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1);
} alarms SEC(".maps"), notices SEC(".maps");

static __always_inline struct cpu_state *this_cpu(void)
{
	__u32 only = 0;

	return bpf_map_lookup_elem(&cpu_states, &only);
}

static __always_inline __u32 current_pid(void)
{
	return (__u32)(bpf_get_current_pid_tgid() >> 32);
}

static __always_inline __u32 current_tid(void)
{
	return (__u32)bpf_get_current_pid_tgid();
}

/* Only a kernel kill fills the whole message, and the rings are part of the agent's size. */
#define SHORT_MESSAGE_BYTES (__builtin_offsetof(struct message, hold) + sizeof(__u64))

static __always_inline struct message *message_begin(void *ring, __u64 size_bytes, __u32 kind)
{
	struct message *message = bpf_ringbuf_reserve(ring, size_bytes, 0);

	if (!message) {
		__sync_fetch_and_add(&controls.lost_messages, 1);
		return NULL;
	}
	message->kind = kind;
	message->pid = current_pid();
	message->mono_ns = bpf_ktime_get_ns();
	return message;
}
