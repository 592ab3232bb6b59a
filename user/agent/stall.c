// SPDX-License-Identifier: BSD-2-Clause
#include "agent/stall.h"

#include "agent/strike.h"

/* The kernel throttles for up to two seconds at a time, and each charge between is noticed. */
#define ACTIVE_WITHIN_NS (3 * SECOND_NS)
#define LONGEST_STEP_NS (500 * MILLISECOND_NS)

static bool is_throttled(void)
{
	const struct gauge *gauge = &assessment.gauge;

	return gauge->usage_bytes > gauge->high_bytes && !gauge->may_swap &&
	       gauge_unreclaimable_bytes(gauge) > gauge->high_bytes;
}

/* Thrashing takes memory all the time, so a domain that takes none is merely full. */
bool stall_is_possible(void)
{
	return assessment.now_ns < assessment.domain->noticed_ns + ACTIVE_WITHIN_NS &&
	       gauge_is_squeezed(&assessment.gauge);
}

static struct stall begin(const struct process_facts *sufferer)
{
	return (struct stall){ .began_ns = assessment.now_ns,
			       .stalled_ns = 1,
			       .reader_pid = sufferer ? sufferer->pid : 0,
			       .read_bytes = sufferer ? sufferer->read_bytes : 0,
			       .refault_bytes = assessment.snapshot->refault_bytes };
}

/* A first pass over a mapped file waits for the disk just as much, and no kill would speed it. */
static bool reads_fresh_data(const struct stall *stall, const struct process_facts *sufferer)
{
	const struct snapshot *snapshot = assessment.snapshot;
	const struct process_facts *reader = snapshot_find(snapshot, stall->reader_pid);
	uint64_t read_bytes = reader ? minus_u64(reader->read_bytes, stall->read_bytes) : 0;

	return sufferer && !(sufferer->flags & PROCESS_SWAPPED) &&
	       minus_u64(snapshot->refault_bytes, stall->refault_bytes) <= read_bytes / 2;
}

bool stall_note(bool jobs_are_assessed)
{
	struct stall *stall = &assessment.domain->stall;
	uint64_t step_ns = min_u64(assessment.now_ns - stall->looked_ns, LONGEST_STEP_NS);
	const struct process_facts *sufferer = NULL;
	bool is_stalled = false;

	if (jobs_are_assessed && stall_is_possible()) {
		sufferer = policy_stalled_process(&assessment.shortage, &assessment.decision);
		is_stalled = sufferer || is_throttled();
	}
	/* Reading a working set back from swap ends by itself, and soon if the device keeps up. */
	if (sufferer && sufferer->flags & PROCESS_SWAPPED)
		step_ns = sufferer->flags & PROCESS_RUNNABLE ? step_ns / 6 : step_ns * 2 / 3;
	if (is_stalled &&
	    (!stall->began_ns || (stall->stalled_ns >= agent.settings->stall_time_ns / 2 &&
				  !is_throttled() && reads_fresh_data(stall, sufferer))))
		*stall = begin(sufferer);
	else if (is_stalled)
		stall->stalled_ns =
			min_u64(stall->stalled_ns + step_ns, 2 * agent.settings->stall_time_ns);
	else
		stall->stalled_ns = minus_u64(stall->stalled_ns, step_ns);
	if (!stall->stalled_ns)
		stall->began_ns = 0;
	stall->looked_ns = assessment.now_ns;
	assessment.facts.stall_ms = (uint32_t)(stall->stalled_ns / MILLISECOND_NS);
	return is_stalled && stall->stalled_ns >= agent.settings->stall_time_ns;
}

void stall_act(void)
{
	const struct decision *decision = &assessment.decision;

	assess_victim(TRIGGER_STALL, 0);
	if (decision->verdict == VERDICT_WAIT)
		return;
	if (decision->verdict == VERDICT_NO_VICTIM)
		strike_nobody(decision->reason);
	else if (is_throttled() && assess_effects(decision->jobs).kill_throttled != TOGGLE_YES)
		strike_nobody("throttled");
	else if (!agent.settings->stall_kill && !is_throttled())
		strike_nobody("stall_kill_off");
	else
		strike_terminate(decision->jobs, DEADLINE_GRACE);
}
