// SPDX-License-Identifier: BSD-2-Clause
#include "agent/sweep.h"

#include "policy/declared.h"

#define LEAST_PAUSE_NS (100 * MILLISECOND_NS)
#define LONGEST_PAUSE_NS (800 * MILLISECOND_NS)
#define REST_FACTOR 50

static uint64_t pause_ns, last_spent_ns, next_ns = NEVER_NS;

void sweep_soon(void)
{
	pause_ns = LEAST_PAUSE_NS;
	next_ns = min_u64(next_ns, clock_mono_ns() + pause_ns);
}

uint64_t sweep_next_ns(void)
{
	return next_ns;
}

/* Tasks of the root cgroup are never charged, and kswapd tells of them only near the wall. */
static bool must_poll(void)
{
	const struct settings *settings = agent.settings;

	return !agent.kernel.controls->has_charge_hook ||
	       (declared_guards(settings, "/") &&
		(amount_is_set(settings->min_available) || settings->margin_per_core_bytes ||
		 declared_cgroup_bytes(settings, "/", 1) != UNLIMITED_BYTES ||
		 agent.kernel.controls->process_limit_bytes != UNLIMITED_BYTES));
}

void sweep_now(void)
{
	uint64_t began_ns = clock_mono_ns(), spent_ns, rest_ns;
	int changed;

	agent.kernel.controls->is_sweep_due = false;
	changed = kernel_request(&agent.kernel, &(struct request){ .operation = OPERATION_SWEEP });
	/* One sweep that was interrupted must not blind the agent for seconds. */
	spent_ns = clock_mono_ns() - began_ns;
	rest_ns = min_u64(spent_ns, last_spent_ns) * REST_FACTOR;
	last_spent_ns = spent_ns;
	pause_ns = changed ? LEAST_PAUSE_NS : 2 * pause_ns;
	if (must_poll())
		pause_ns = min_u64(pause_ns, LONGEST_PAUSE_NS);
	next_ns = pause_ns > LONGEST_PAUSE_NS ? NEVER_NS : began_ns + max_u64(pause_ns, rest_ns);
	/* No hook need ask for a sweep that is this close. */
	if (pause_ns == LEAST_PAUSE_NS || (next_ns != NEVER_NS && rest_ns >= pause_ns))
		agent.kernel.controls->is_sweep_due = true;
}
