/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Tells the wall from the reclaim that healthy tasks do all day. */
#pragma once

#include "hold.bpf.h"

/* The kernel kills after 18 fruitless rounds of one charge, or 17 on the machine. */
#define ROUNDS_WITH_NOTHING_LEFT 6
#define ROUNDS_WITH_SOMETHING_LEFT 14
#define ROUNDS_TO_LAST_CHANCE 15
#define ROUNDS_TO_KILL 18
#define STRUGGLE_EXPIRY_NS (2 * SECOND_NS)

static const struct struggle no_struggle;

static __always_inline void end_struggle(void)
{
	__u32 tid = current_tid();

	if (bpf_map_lookup_elem(&struggles, &tid))
		bpf_map_delete_elem(&struggles, &tid);
}

/* Counts `rounds` more fruitless rounds in the domain, and returns the total for this attempt. */
__noinline __u32 go_on_struggling(address_t cgroup, __u32 rounds)
{
	address_t task = bpf_get_current_task();
	__u64 faults = READ(task_struct, task, min_flt) + READ(task_struct, task, maj_flt);
	__u64 now_ns = bpf_ktime_get_ns();
	__u32 tid = current_tid();
	struct struggle *struggle = bpf_map_lookup_elem(&struggles, &tid);

	if (!struggle || struggle->domain.address != cgroup || struggle->faults != faults ||
	    struggle->oom_id || now_ns > struggle->last_round_ns + STRUGGLE_EXPIRY_NS) {
		bpf_map_update_elem(&struggles, &tid, &no_struggle, BPF_ANY);
		struggle = bpf_map_lookup_elem(&struggles, &tid);
		if (!struggle)
			return 0;
		struggle->domain.address = cgroup;
		struggle->domain.id = cgroup ? cgroup_handle(cgroup).id : MACHINE_ID;
		struggle->faults = faults;
	}
	struggle->last_round_ns = now_ns;
	struggle->fruitless_rounds += rounds;
	return struggle->fruitless_rounds;
}

/* Writeback, swap and slab freed after a grace period all make rounds fail for a while. */
__noinline int memcg_has_nothing_left(address_t memcg)
{
	struct gauge gauge = { 0 };

	gauge_memcg(memcg, &gauge);
	return !gauge.may_swap && gauge.cache_bytes < 2 * SWAP_CLUSTER_PAGES * page_bytes &&
	       minus_u64(gauge.usage_bytes, gauge.anon_bytes) < gauge.usage_bytes / 16;
}

__noinline int end_memcg_round(__u64 reclaimed_pages)
{
	address_t request = reclaim_request(bpf_get_current_task());
	address_t memcg = READ_ADDRESS(scan_control, request, target_mem_cgroup);
	__u32 rounds;

	if (!request || !memcg || READ(scan_control, request, proactive))
		return 0;
	if (reclaimed_pages || memcg_room_bytes(memcg) >= MEMCG_ROOM_BYTES) {
		end_struggle();
		/* With the charge hook, the charge that follows does this. */
		return controls.has_charge_hook && reclaimed_pages ? 0 : watch_memcg(memcg);
	}
	if (READ(scan_control, request, gfp_mask) & (GFP_NORETRY | GFP_RETRY_MAYFAIL) ||
	    memcg_never_kills(memcg))
		return 0;
	rounds = go_on_struggling(READ_ADDRESS(mem_cgroup, memcg, css.cgroup), 1);
	if (rounds >= ROUNDS_WITH_SOMETHING_LEFT)
		return hold_at_wall(HOLD_LAST_ROUNDS |
				    (rounds >= ROUNDS_TO_LAST_CHANCE ? HOLD_LAST_CHANCE : 0) |
				    (rounds < ROUNDS_TO_KILL ? HOLD_HAS_NEXT_ROUND : 0));
	if (rounds >= ROUNDS_WITH_NOTHING_LEFT && memcg_has_nothing_left(memcg))
		return hold_at_wall(0);
	return 0;
}

enum machine_state {
	MACHINE_HAS_ROOM,
	MACHINE_HAS_CACHE,
	MACHINE_HAS_RESERVES,
	MACHINE_IS_EMPTY
};

__noinline int machine_state(void)
{
	struct gauge gauge = { 0 };

	gauge_machine(&gauge);
	if (gauge.room_bytes > controls.machine_slack_bytes)
		return MACHINE_HAS_ROOM;
	if (gauge.room_bytes + gauge.cache_bytes > controls.machine_slack_bytes)
		return MACHINE_HAS_CACHE;
	if (gauge.may_swap || gauge.slab_bytes > gauge.limit_bytes / 32)
		return MACHINE_HAS_RESERVES;
	return MACHINE_IS_EMPTY;
}

/* On an empty machine the kernel gives up after a single round, so every hold is the last. */
__noinline int end_machine_round(__u64 reclaimed_pages)
{
	address_t request = reclaim_request(bpf_get_current_task());
	int state;

	if (!request || READ(scan_control, request, order) > COSTLY_ORDER)
		return 0;
	watch_machine();
	state = reclaimed_pages >= SWAP_CLUSTER_PAGES ? MACHINE_HAS_ROOM : machine_state();
	if (state == MACHINE_HAS_ROOM || (reclaimed_pages && state != MACHINE_IS_EMPTY)) {
		end_struggle();
		return 0;
	}
	if (go_on_struggling(0, !reclaimed_pages) >= ROUNDS_WITH_SOMETHING_LEFT)
		return hold_at_wall(HOLD_LAST_CHANCE | HOLD_LAST_ROUNDS);
	return state == MACHINE_IS_EMPTY ? hold_at_wall(HOLD_LAST_CHANCE) : 0;
}

/* The kernel has found a zone hopeless. If it finds them all so, one try is left. */
__noinline int hear_zone_verdict(__u64 is_hopeless)
{
	if (!is_hopeless || machine_state() < MACHINE_HAS_RESERVES)
		return 0;
	go_on_struggling(0, 0);
	return hold_at_wall(HOLD_LAST_CHANCE | HOLD_FOR_HIGH_WATERMARK);
}

/*
 * Since 7.0 a tracepoint program can be preempted, and until it resumes every other task on that
 * CPU skips it. So each hook has spare copies, and one acts only while all before it are in use.
 */
#define HOOK_COPY(name, copy, tracepoint, hook, call)                                              \
	SEC("raw_tp/" tracepoint)                                                                  \
	int name##_##copy(struct bpf_raw_tracepoint_args *context)                                 \
	{                                                                                          \
		const __u32 bit = 1U << (copy);                                                    \
		struct cpu_state *cpu = this_cpu();                                                \
                                                                                                   \
		if (!cpu || (cpu->copies_in_use[hook] & (bit - 1)) != bit - 1)                     \
			return 0;                                                                  \
		__sync_fetch_and_add(&cpu->copies_in_use[hook], bit);                              \
		call;                                                                              \
		__sync_fetch_and_add(&cpu->copies_in_use[hook], -bit);                             \
		return 0;                                                                          \
	}

#define WALL_HOOK(name, ...)                                                                       \
	HOOK_COPY(name, 0, __VA_ARGS__)                                                            \
	HOOK_COPY(name, 1, __VA_ARGS__)                                                            \
	HOOK_COPY(name, 2, __VA_ARGS__)                                                            \
	HOOK_COPY(name, 3, __VA_ARGS__)

WALL_HOOK(on_memcg, "mm_vmscan_memcg_reclaim_end", HOOK_MEMCG_ROUND,
	  end_memcg_round(context->args[0]))
WALL_HOOK(on_direct, "mm_vmscan_direct_reclaim_end", HOOK_MACHINE_ROUND,
	  end_machine_round(context->args[0]))
WALL_HOOK(on_verdict, "reclaim_retry_zone", HOOK_MACHINE_VERDICT,
	  hear_zone_verdict(!(__u8)context->args[6] && (__s32)context->args[1] <= COSTLY_ORDER))

/* Rounds are undercounted when other tasks take what one frees. The kernel checks again after. */
SEC("fentry/mem_cgroup_out_of_memory")
int on_memcg_oom(const __u64 *arguments)
{
	address_t memcg = read_word((address_t)&arguments[0]);

	go_on_struggling(READ_ADDRESS(mem_cgroup, memcg, css.cgroup), 0);
	if (memcg_room_bytes(memcg) < MEMCG_ROOM_BYTES)
		hold_at_wall(HOLD_LAST_CHANCE | HOLD_LAST_ROUNDS);
	return 0;
}
