// SPDX-License-Identifier: BSD-2-Clause
#include "agent/watch.h"

#include "agent/excess.h"
#include "agent/gentle.h"
#include "agent/stall.h"
#include "agent/sweep.h"
#include "agent/tell.h"
#include "log/journal.h"

#define PAUSE_NS (500 * MILLISECOND_NS)
#define INCIDENT_PAUSE_NS (100 * MILLISECOND_NS)
#define LEAST_PAUSE_NS (10 * MILLISECOND_NS)
/* How soon a threshold could be crossed, at a rate that few jobs reach. */
#define FAST_BYTES_PER_MS (2 * MIB)
#define SAMPLE_EVERY_SHARE 128

/* One domain's looks take a twentieth of the time at most; all samples together, a fiftieth. */
#define LOOK_REST_FACTOR 20
#define SAMPLE_REST_FACTOR 50
#define SAMPLE_CREDIT_NS (5 * SECOND_NS)

static struct ration samples;

static uint64_t distance(uint64_t a, uint64_t b)
{
	return max_u64(a, b) - min_u64(a, b);
}

/* A job ad's limit is one to warn of, even where it is not enforced. */
static struct declared nearest_limit(const struct domain *domain)
{
	struct declared kernels = { assessment.facts.limit_bytes,
				    assessment.facts.unreclaimable_bytes };

	return declared_with_limit(declared_nearer(kernels, assessment.declared), &assessment.gauge,
				   domain->job_limit_bytes ?: UNLIMITED_BYTES);
}

static uint64_t sample_step_bytes(void)
{
	return min_u64(assessment.facts.limit_bytes, assessment.machine_bytes) / SAMPLE_EVERY_SHARE;
}

/* Returns whether a stall has lasted long enough to act on. */
static bool look_at_jobs(struct domain *domain, bool had_forecast)
{
	bool has_limit = assessment.facts.limit_bytes != UNLIMITED_BYTES;
	bool has_news = distance(assessment.facts.unreclaimable_bytes, domain->sampled_bytes) >=
				sample_step_bytes() ||
			(had_forecast && !assessment.facts.time_left_ms);
	bool wants_sample = has_limit && has_news &&
			    assessment.now_ns >= ration_next_ns(&samples, SAMPLE_CREDIT_NS);
	bool wants_job_ad = excess_wants_job_ad();
	bool wants_jobs =
		wants_sample || wants_job_ad || stall_is_possible() || domain->stall.stalled_ns;
	bool was_stalled = domain->stall.stalled_ns, is_stalled;

	if (wants_jobs)
		assess_jobs();
	if (wants_job_ad)
		excess_ask_job_ad();
	is_stalled = stall_note(wants_jobs);
	if (wants_sample || was_stalled) {
		tell_sample();
		domain->sampled_bytes = assessment.facts.unreclaimable_bytes;
		ration_charge(&samples, assessment.now_ns, SAMPLE_REST_FACTOR);
	}
	return is_stalled;
}

static uint64_t pause_ns(const struct domain *domain, uint64_t room_bytes)
{
	uint64_t longest_ns = domain->incident.id || domain->stall.stalled_ns || stall_is_possible()
				      ? INCIDENT_PAUSE_NS
				      : PAUSE_NS;
	uint64_t crossing_ns =
		min_u64(room_bytes / FAST_BYTES_PER_MS, PAUSE_NS / MILLISECOND_NS) * MILLISECOND_NS;

	return max_u64(max_u64(min_u64(longest_ns, crossing_ns), LEAST_PAUSE_NS),
		       min_u64((clock_mono_ns() - assessment.now_ns) * LOOK_REST_FACTOR, PAUSE_NS));
}

/* A notice says that it has moved. Only a look of the agent's own can find that it has stopped. */
static void plan_next_look(struct domain *domain, bool has_moved)
{
	const struct declared *declared = &assessment.declared;
	bool is_over = declared->used_bytes >= declared->limit_bytes;
	/* Once that is decided, there is no hurry. */
	uint64_t room_bytes = is_over && domain->incident.decided_ns
				      ? UNLIMITED_BYTES
				      : minus_u64(declared->limit_bytes, declared->used_bytes);
	bool is_unsettled = has_moved || assessment.facts.time_left_ms ||
			    domain->stall.stalled_ns || stall_is_possible() ||
			    (is_over && !domain->incident.decided_ns);

	if (has_moved)
		room_bytes = min_u64(room_bytes, max_u64(gentle_room_bytes(),
							 FAST_BYTES_PER_MS * INCIDENT_PAUSE_NS /
								 MILLISECOND_NS));
	domain->quiet_until_ns = clock_mono_ns() + pause_ns(domain, room_bytes);
	domain->next_look_ns = is_unsettled ? domain->quiet_until_ns + LEAST_PAUSE_NS : NEVER_NS;
	if (stall_is_possible())
		domain->quiet_until_ns = domain->noticed_ns + PAUSE_NS;
	domain->declared_bytes = min_u64(declared->limit_bytes, excess_job_watch_bytes());
	domain_tell_hooks(domain);
}

static void look(struct domain *domain)
{
	struct record_domain *facts = &assessment.facts;
	struct declared limit = nearest_limit(domain);
	bool had_forecast = forecast_time_left_ms(&domain->forecast, 1);
	bool has_moved, is_stalled;

	assess_against(limit);
	has_moved = distance(limit.used_bytes, domain->looked_bytes) >= sample_step_bytes() / 4;
	domain->looked_bytes = limit.used_bytes;
	forecast_note(&domain->forecast, assessment.now_ns, limit.used_bytes);
	if (limit.limit_bytes != UNLIMITED_BYTES)
		facts->time_left_ms = forecast_time_left_ms(
			&domain->forecast, minus_u64(limit.limit_bytes, limit.used_bytes));
	is_stalled = look_at_jobs(domain, had_forecast);
	if (assessment.declared.used_bytes >= assessment.declared.limit_bytes) {
		assess_against(assessment.declared);
		excess_in_domain();
	} else if (is_stalled) {
		stall_act();
	} else if (limit.limit_bytes != UNLIMITED_BYTES) {
		gentle_steps();
	}
	plan_next_look(domain, has_moved);
}

void watch_look(struct cgroup_handle handle)
{
	if (assess_domain(handle))
		look(assessment.domain);
}

static void hear_notice(const struct message *message)
{
	struct domain *domain;

	if (!assess_domain(message->domain))
		return;
	domain = assessment.domain;
	domain->noticed_ns = message->mono_ns;
	if (message->notice.cpu_count > domain->cpu_count) {
		/* A margin depends on it. */
		domain->cpu_count = message->notice.cpu_count;
		watch_look(message->domain);
	} else if (stall_is_possible() && domain->next_look_ns != NEVER_NS) {
		/* Whoever sends a notice is running, so only looks by the clock see fairly who
		 * waits. */
		domain->quiet_until_ns = domain->noticed_ns + PAUSE_NS;
		domain_tell_hooks(domain);
	} else {
		look(domain);
	}
}

void watch_hear(const struct message *message)
{
	switch (message->kind) {
	case MESSAGE_NOTICE:
		hear_notice(message);
		break;
	case MESSAGE_LARGE_PROCESS:
		excess_in_process(message->pid);
		break;
	case MESSAGE_HOLD_ENDED:
		journal_hold(message->mono_ns, message->domain.id, message->pid,
			     message->hold.held_ns);
		break;
	default:
		sweep_soon();
	}
}

struct domain *watch_next(void)
{
	struct domain *next = NULL;

	FOR_EACH_DOMAIN(domain)
		if (domain->next_look_ns < (next ? next->next_look_ns : NEVER_NS))
			next = domain;
	return next;
}
