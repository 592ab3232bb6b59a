// SPDX-License-Identifier: BSD-2-Clause
#include "agent/gentle.h"

#include "action/hooks.h"
#include "agent/errand.h"
#include "agent/grace.h"
#include "agent/members.h"
#include "agent/strike.h"
#include "log/journal.h"

static uint64_t warn_bytes(void)
{
	return amount_bytes(agent.settings->warn_at, assessment.facts.limit_bytes)
		       ?: UNLIMITED_BYTES;
}

uint64_t gentle_room_bytes(void)
{
	return minus_u64(warn_bytes(), assessment.facts.unreclaimable_bytes) ?: UNLIMITED_BYTES;
}

static bool wall_is_within(uint64_t ns)
{
	return assessment.facts.time_left_ms &&
	       assessment.facts.time_left_ms * MILLISECOND_NS <= ns;
}

static bool has_cooled_down(uint64_t step_ns)
{
	return !step_ns || assessment.now_ns >= step_ns + agent.settings->cool_down_ns;
}

/* The cool-down after a forecast that came to nothing must not swallow the real warning. */
static void warn(struct domain *domain, bool is_high)
{
	const struct decision *decision = &assessment.decision;

	if (domain->has_warned ||
	    !(has_cooled_down(domain->warned_ns) || (is_high && !domain->warned_while_high)))
		return;
	assess_victim(TRIGGER_NONE, 0);
	tell(EVENT_WARN, decision->context.job_count ? decision->jobs : NULL, NULL);
	domain->has_warned = true;
	domain->warned_while_high = is_high;
	domain->warned_ns = assessment.now_ns;
}

static void apply_relief(const struct job *job, const struct effects *effects)
{
	struct story story;

	tell_compose(&story, EVENT_RELIEVE, job);
	story.record.signal = effects->relief == RELIEF_SIGNAL ? effects->relief_signal : 0;
	journal_write(&story.record);
	if (agent.settings->dry_run)
		return;
	if (effects->relief == RELIEF_SIGNAL)
		members_signal_head(job, effects->relief_signal);
	else if (effects->relief == RELIEF_COMMAND)
		hooks_run(agent.settings, effects->relief_command, &story.record);
	else
		errand_reclaim(story.record.victim.cgroup,
			       minus_u64(assessment.facts.usage_bytes, warn_bytes()) +
				       assessment.facts.limit_bytes / 32);
}

/* A job that may not be killed can still be asked to shrink. */
static void relieve(struct domain *domain)
{
	const struct decision *decision = &assessment.decision;

	assess_victim(TRIGGER_NONE, 0);
	domain->relieved_bytes = assessment.facts.unreclaimable_bytes;
	for (const struct job *job = decision->jobs; job < decision->jobs + decision->job_count;
	     job++) {
		struct effects effects = assess_effects(job);

		if (!effects.relief || job->shield == SHIELD_TOO_SMALL ||
		    job->shield == SHIELD_AGENT)
			continue;
		apply_relief(job, &effects);
		domain->relieved_ns = assessment.now_ns;
		return;
	}
}

static void give_time_to_exit(void)
{
	const struct decision *decision = &assessment.decision;

	assess_victim(TRIGGER_WALL, 0);
	if ((decision->verdict == VERDICT_KILL || decision->verdict == VERDICT_DEFER) &&
	    wall_is_within(assess_effects(decision->jobs).grace_ns))
		strike_terminate(decision->jobs, DEADLINE_WALL);
}

/* Whether any rule has a relief, and the longest grace of any. */
static struct effects effects_of_any_rule(void)
{
	struct effects any = { 0 };

	for (uint32_t i = 0; i < agent.settings->rule_count; i++) {
		any.relief = any.relief ?: agent.settings->rules[i].effects.relief;
		any.grace_ns = max_u64(any.grace_ns, agent.settings->rules[i].effects.grace_ns);
	}
	return any;
}

static void calm_down(struct domain *domain)
{
	if (!domain->stall.stalled_ns)
		domain_end_incident(domain);
	domain->has_warned = false;
	domain->relieved_bytes = 0;
}

void gentle_steps(void)
{
	struct domain *domain = assessment.domain;
	uint64_t used_bytes = assessment.facts.unreclaimable_bytes;
	uint64_t limit_bytes = assessment.facts.limit_bytes;
	bool is_high = used_bytes >= warn_bytes();
	struct effects any = effects_of_any_rule();

	/* Most jobs start with a climb that would fill any machine if it went on. */
	if (is_high ||
	    (used_bytes >= limit_bytes / 2 && wall_is_within(agent.settings->warn_before_ns)))
		warn(domain, is_high);
	else if (used_bytes + limit_bytes / 32 < min_u64(warn_bytes(), limit_bytes))
		calm_down(domain);
	if (is_high && any.relief && used_bytes > domain->relieved_bytes + limit_bytes / 64 &&
	    has_cooled_down(domain->relieved_ns))
		relieve(domain);
	/* With swap to go to, the limit is no wall. */
	if (wall_is_within(any.grace_ns) && !assessment.gauge.may_swap)
		give_time_to_exit();
}
