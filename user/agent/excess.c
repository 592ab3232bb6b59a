// SPDX-License-Identifier: BSD-2-Clause
#include "agent/excess.h"

#include "agent/errand.h"
#include "agent/grace.h"
#include "agent/strike.h"
#include "policy/rules.h"
#include "policy/workload.h"

#define JOB_AD_FRESH_NS (30 * SECOND_NS)
/* The hooks notice a move of a 64th of a limit, so this is a move of half the slot's use. */
#define SLOT_WATCH_FACTOR 32
#define REMEMBERED_PROCESSES 8

/* What is already on its way out counts as gone, or each look would end one more job. */
void excess_in_domain(void)
{
	const struct decision *decision = &assessment.decision;
	uint64_t used_bytes = assessment.declared.used_bytes;
	const struct job *next = NULL;

	assess_victim(TRIGGER_LIMIT, 0);
	if (decision->verdict == VERDICT_NO_VICTIM)
		strike_nobody(decision->reason);
	if (decision->verdict != VERDICT_KILL)
		return;
	for (const struct job *job = decision->jobs;
	     job < decision->jobs + decision->context.job_count; job++) {
		const struct grace *grace = grace_of(job);

		if (grace &&
		    (grace->deadline_ns <= assessment.now_ns || grace->deadline_ns == NEVER_NS)) {
			strike_terminate(job, DEADLINE_GRACE);
			return;
		}
		if (grace)
			used_bytes =
				minus_u64(used_bytes, max_u64(job->freed_bytes, job->growth_bytes));
		else if (!next)
			next = job;
	}
	if (next && used_bytes >= assessment.declared.limit_bytes)
		strike_terminate(next, DEADLINE_GRACE);
}

/* A process is a domain of its own, with an incident of its own. */
static struct domain *domain_of_process(uint32_t pid)
{
	static struct domain recent[REMEMBERED_PROCESSES];
	struct domain *stalest = recent;

	for (struct domain *domain = recent; domain < recent + REMEMBERED_PROCESSES; domain++) {
		if (domain->held_pid == pid)
			return domain;
		if (domain->used_ns < stalest->used_ns)
			stalest = domain;
	}
	*stalest = (struct domain){ .held_pid = pid, .used_ns = clock_mono_ns() };
	return stalest;
}

static uint64_t rule_limit_bytes(uint64_t rules)
{
	struct amount limit =
		rules_effects(agent.settings, rules & rules_limiting_processes(agent.settings))
			.limit;

	return amount_is_set(limit) ? amount_bytes(limit, assessment.machine_bytes)
				    : UNLIMITED_BYTES;
}

void excess_in_process(uint32_t pid)
{
	struct domain *domain = domain_of_process(pid);
	const struct process_facts *process = assess_process(pid, domain);
	const struct job *job = process ? assess_job_of(process) : NULL;
	uint64_t rules, limit_bytes;

	if (!job)
		return;
	rules = assessment.decision.standings[process - assessment.snapshot->processes].rules;
	limit_bytes = rule_limit_bytes(rules);
	if (rules_effects(agent.settings, rules).enforce_job_limit == TOGGLE_YES)
		limit_bytes = min_u64(limit_bytes, process->rss_limit_bytes);
	if (assess_against((struct declared){ limit_bytes, process->freed_bytes })) {
		if (shield_tier(job->shield) == TIER_NEVER)
			strike_nobody("protected");
		else
			strike_terminate(job, DEADLINE_OWN_LIMIT);
	} else if (assess_against(
			   (struct declared){ process->rss_limit_bytes, process->freed_bytes }) &&
		   !domain->has_warned) {
		domain->has_warned = true;
		tell(EVENT_WARN, job, "rlimit");
	}
}

bool excess_wants_job_ad(void)
{
	const struct domain *domain = assessment.domain;
	uint64_t asked_ns = domain->job_limit_asked_ns;
	/* A slot is charged before its job has begun, and then there is no ad to find yet. */
	bool may_have_begun = !domain->job_limit_bytes &&
			      assessment.gauge.usage_bytes > 2 * domain->job_limit_asked_bytes;

	return (!asked_ns || assessment.now_ns > asked_ns + JOB_AD_FRESH_NS || may_have_begun) &&
	       workload_kind(assessment.path) == WORKLOAD_CONDOR_SLOT;
}

uint64_t excess_job_watch_bytes(void)
{
	if (assessment.domain->job_limit_bytes)
		return assessment.domain->job_limit_bytes;
	if (workload_kind(assessment.path) != WORKLOAD_CONDOR_SLOT)
		return UNLIMITED_BYTES;
	return SLOT_WATCH_FACTOR * max_u64(assessment.gauge.usage_bytes, MIB);
}

void excess_ask_job_ad(void)
{
	const struct job *job = assessment.decision.jobs;
	struct domain *domain = assessment.domain;

	if (!assessment.decision.job_count || !errand_read_job_ad(job->pid, domain->handle.id))
		return;
	domain->job_limit_asked_ns = assessment.now_ns;
	domain->job_limit_asked_bytes = assessment.gauge.usage_bytes;
	domain->enforces_job_limit = assess_effects(job).enforce_job_limit == TOGGLE_YES;
}
