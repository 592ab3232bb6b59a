/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Reports the kernel's own kills. mark_victim also fires for a task that was dying anyway; a real
 * kill sends SIGKILL just before it, under a lock that keeps both on one CPU.
 */
#pragma once

#include "wall.bpf.h"

/* The killer may queue for the OOM lock, and then print its report to a slow console. */
#define KILL_DELAY_NS (30 * SECOND_NS)

struct group_search {
	address_t memcg;
	address_t domain;
	__u32 is_group_kill;
};

static long find_next_oom_group(__u64 index, struct group_search *search)
{
	search->is_group_kill |= !!READ(mem_cgroup, search->memcg, oom_group);
	if (READ_ADDRESS(mem_cgroup, search->memcg, css.cgroup) == search->domain)
		return 1;
	search->memcg = css_parent(search->memcg);
	return !search->memcg;
}

/* A kill with no reclaim before it comes from SysRq or MGLRU's min_ttl, and is the machine's. */
static __always_inline struct struggle *killer_struggle(__u64 now_ns)
{
	__u32 tid = current_tid();
	struct struggle *struggle = bpf_map_lookup_elem(&struggles, &tid);

	if (!struggle ||
	    now_ns > struggle->last_round_ns + (struggle->oom_id ? SECOND_NS : KILL_DELAY_NS))
		go_on_struggling(0, 0);
	return bpf_map_lookup_elem(&struggles, &tid);
}

static __always_inline void describe_victim(struct message *message, address_t victim)
{
	address_t leader = READ_ADDRESS(task_struct, victim, group_leader);

	message->pid = (__u32)READ(task_struct, victim, tgid);
	message->kill.cgroup = cgroup_handle(task_cgroup(victim));
	message->kill.size_bytes = task_anon_bytes(victim);
	message->kill.start_ns = READ(task_struct, leader, start_time);
	message->kill.uid = READ(task_struct, victim, real_cred, uid.val);
	message->kill.oom_score_adj = READ(task_struct, victim, signal, oom_score_adj);
	bpf_probe_read_kernel(message->kill.comm, sizeof(message->kill.comm),
			      (const void *)(leader + OFFSET(task_struct, comm)));
}

SEC("raw_tp/signal_generate")
int on_signal(struct bpf_raw_tracepoint_args *context)
{
	struct cpu_state *cpu;

	if ((__s32)context->args[0] != SIGKILL || context->args[1] != SEND_SIG_PRIV)
		return 0;
	cpu = this_cpu();
	if (cpu) {
		cpu->signalled_task = context->args[2];
		cpu->signalling_task = bpf_get_current_task();
	}
	return 0;
}

SEC("raw_tp/mark_victim")
int on_mark_victim(struct bpf_raw_tracepoint_args *context)
{
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns();
	struct group_search search = { 0 };
	struct domain_entry *domain;
	struct struggle *struggle;
	struct message *message;
	address_t victim;

	if (!cpu || cpu->signalling_task != bpf_get_current_task() ||
	    !mark_names_task(context->args[0], cpu->signalled_task))
		return 0;
	victim = cpu->signalled_task;
	cpu->signalling_task = 0;
	struggle = killer_struggle(now_ns);
	if (!struggle)
		return 0;
	search.memcg = task_memcg(victim);
	search.domain = struggle->domain.address;
	bpf_loop(MAX_CGROUP_DEPTH, find_next_oom_group, &search, 0);
	if (!struggle->oom_id || !search.is_group_kill)
		struggle->oom_id = now_ns / MICROSECOND_NS;
	struggle->last_round_ns = now_ns;

	/* What the agent stood aside for has happened. */
	domain = bpf_map_lookup_elem(&domains, &struggle->domain.id);
	if (domain)
		domain->stand_aside_until_ns = 0;

	message = message_begin(&alarms, sizeof(*message), MESSAGE_KERNEL_KILL);
	if (!message)
		return 0;
	message->domain = struggle->domain;
	message->kill.oom_id = struggle->oom_id;
	message->kill.is_group_kill = search.is_group_kill;
	describe_victim(message, victim);
	bpf_ringbuf_submit(message, 0);
	return 0;
}
