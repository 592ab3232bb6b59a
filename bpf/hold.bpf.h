/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Keeps an allocator at the wall while the agent acts. It is a bounded busy-wait, and so leaves
 * nothing behind: without an answer the kernel goes on as it always did.
 */
#pragma once

#include "task.bpf.h"

#define HOLD_ROUND_NS (10 * MILLISECOND_NS)
#define HOLD_BUDGET_NS (200 * MILLISECOND_NS)   /* for one attempt to get memory */
#define AGENT_SILENCE_NS (400 * MILLISECOND_NS) /* after this, nobody is held at all */
/* While a victim frees its memory, the end of a hold could only cost a second one its life. */
#define FREEING_PATIENCE 8
/* RCU notices a moment outside this program only once it has been kept waiting for 100 ms. */
#define GRACE_PERIOD_NS (150 * MILLISECOND_NS)
#define HOLD_MAX_SPINS (1 << 23)

/* The largest request for which the kernel would kill. */
#define MEMCG_ROOM_BYTES (page_bytes << COSTLY_ORDER)

enum hold_flag {
	/* The kernel will soon kill, so only the agent's need for the CPU ends it. */
	HOLD_LAST_CHANCE = 1 << 0,
	HOLD_LAST_ROUNDS = 1 << 1, /* see message.wall */
	HOLD_FOR_HIGH_WATERMARK = 1 << 2,
	HOLD_HAS_NEXT_ROUND = 1 << 3,
};

struct hold {
	struct struggle *struggle;
	struct domain_entry *domain;
	__u64 last_spin_ns;
	__u64 round_ends_ns;
	__u64 thread_flags;
	__u32 flags;
};

__noinline int has_room(address_t cgroup, __u32 flags)
{
	struct gauge gauge = { 0 };

	if (cgroup)
		return memcg_room_bytes(cgroup_memcg(cgroup)) >= MEMCG_ROOM_BYTES;
	gauge_machine(&gauge);
	return (flags & HOLD_FOR_HIGH_WATERMARK ? gauge.high_watermark_room_bytes
						: gauge.room_bytes) > controls.machine_slack_bytes;
}

static __always_inline bool waits_for_this_cpu(address_t thread)
{
	return thread && READ(task_struct, thread, on_rq) &&
	       READ(task_struct, thread, thread_info.cpu) == bpf_get_smp_processor_id();
}

__noinline int agent_wants_this_cpu(address_t freeing_thread)
{
	for (int i = 0; i < AGENT_MAX_THREADS; i++)
		if (waits_for_this_cpu(controls.agent_threads[i]))
			return true;
	return waits_for_this_cpu(freeing_thread);
}

/* The agent's other threads are held like any: writing the log could bring on the OOM killer. */
__noinline int is_enlisted(void)
{
	for (int i = 0; i < AGENT_MAX_THREADS; i++)
		if (controls.agent_threads[i] == bpf_get_current_task())
			return true;
	return false;
}

static __always_inline __u64 current_thread_flags(void)
{
	return READ(task_struct, bpf_get_current_task(), thread_info.flags);
}

/* Each alarm wakes the agent, which may then need this CPU; so one a round, for all who wait. */
static __always_inline void raise_alarm(const struct hold *hold, __u64 now_ns)
{
	struct message *message;

	if (now_ns < hold->domain->next_alarm_ns)
		return;
	hold->domain->next_alarm_ns = now_ns + HOLD_ROUND_NS;
	message = message_begin(&alarms, SHORT_MESSAGE_BYTES, MESSAGE_WALL);
	if (!message)
		return;
	if (!controls.unanswered_since_ns)
		controls.unanswered_since_ns = now_ns;
	message->wall.waited_us = (__u32)((now_ns - hold->struggle->wall_ns) / MICROSECOND_NS);
	message->domain = hold->struggle->domain;
	message->wall.is_last_rounds = !!(hold->flags & HOLD_LAST_ROUNDS);
	bpf_ringbuf_submit(message, BPF_RB_FORCE_WAKEUP);
}

static __always_inline bool is_agent_silent(__u64 now_ns)
{
	__u64 since_ns = controls.unanswered_since_ns;

	return since_ns && now_ns > since_ns + AGENT_SILENCE_NS;
}

static long spin(__u64 index, struct hold *hold)
{
	__u64 now_ns = bpf_ktime_get_ns();
	bool is_freeing = now_ns < hold->domain->freeing_until_ns;
	/* Time spent preempted, or with the whole virtual CPU stopped, was not spent holding. */
	__u64 step_ns = min_u64(minus_u64(now_ns, hold->last_spin_ns), MILLISECOND_NS);

	hold->struggle->held_ns += step_ns;
	hold->struggle->spent_ns += is_freeing ? step_ns / FREEING_PATIENCE : step_ns;
	hold->last_spin_ns = now_ns;
	if (hold->struggle->spent_ns >= HOLD_BUDGET_NS || is_agent_silent(now_ns)) {
		__sync_fetch_and_add(&controls.hold_timeouts, 1);
		return 1;
	}
	if (now_ns < hold->domain->stand_aside_until_ns || is_dying(bpf_get_current_task()) ||
	    has_room(hold->struggle->domain.address, hold->flags) ||
	    agent_wants_this_cpu(is_freeing ? hold->domain->freeing_thread : 0))
		return 1;
	raise_alarm(hold, now_ns);
	/* A grace period cannot end while this program runs. */
	if (is_freeing && hold->flags & HOLD_HAS_NEXT_ROUND && hold->domain->awaits_grace_period &&
	    now_ns >= hold->round_ends_ns + GRACE_PERIOD_NS)
		return 1;
	/* Any new flag stands in for need-resched, whose bit differs by kernel and architecture. */
	return !(hold->flags & HOLD_LAST_CHANCE) &&
	       (now_ns >= hold->round_ends_ns || current_thread_flags() & ~hold->thread_flags);
}

static __always_inline void report_hold(const struct struggle *struggle, __u64 held_ns)
{
	struct message *message = message_begin(&notices, SHORT_MESSAGE_BYTES, MESSAGE_HOLD_ENDED);

	__sync_fetch_and_add(&controls.holds, 1);
	__sync_fetch_and_add(&controls.held_ns, held_ns);
	if (!message)
		return;
	message->domain = struggle->domain;
	message->hold.held_ns = held_ns;
	bpf_ringbuf_submit(message, BPF_RB_NO_WAKEUP);
}

/* The current thread's struggle has reached the wall. */
__noinline int hold_at_wall(__u32 flags)
{
	__u32 tid = current_tid();
	__u64 now_ns = bpf_ktime_get_ns();
	struct hold hold = { .struggle = bpf_map_lookup_elem(&struggles, &tid),
			     .last_spin_ns = now_ns,
			     .round_ends_ns = now_ns + HOLD_ROUND_NS,
			     .thread_flags = current_thread_flags(),
			     .flags = flags };
	__u64 held_before_ns;

	if (!hold.struggle || is_enlisted() || is_dying(bpf_get_current_task()))
		return 0;
	hold.domain = domain_entry(hold.struggle->domain);
	held_before_ns = hold.struggle->held_ns;
	if (!hold.domain || now_ns < hold.domain->stand_aside_until_ns ||
	    hold.struggle->spent_ns >= HOLD_BUDGET_NS || is_agent_silent(now_ns))
		return 0;
	if (!hold.struggle->wall_ns) {
		hold.struggle->wall_ns = now_ns;
		measure(current_pid(), OCCASION_CHARGE);
	}
	raise_alarm(&hold, now_ns);
	if (!may_hold)
		return 0;
	bpf_loop(HOLD_MAX_SPINS, spin, &hold, 0);
	report_hold(hold.struggle, hold.struggle->held_ns - held_before_ns);
	return 0;
}
