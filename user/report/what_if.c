// SPDX-License-Identifier: BSD-2-Clause
#include "report/what_if.h"

#include "policy/rules.h"

struct rank_context decision_rank_context(const struct decision *decision)
{
	return (struct rank_context){ decision->policy, decision->limit_bytes,
				      (uint32_t)min_u64(decision->co_runners + 1ULL, UINT32_MAX) };
}

static enum policy policy_for(const struct report *report, const struct decision *decision)
{
	const struct settings *settings = report->options.what_if_settings;
	const char *domain = report_name(report, decision->at.domain);

	if (report->options.what_if_policy || !settings)
		return report->options.what_if_policy;
	return rules_effects(settings, rules_match_domain(settings, domain)).policy
		       ?: settings->policy;
}

/* The old rules' marks go; what the job was for other reasons stays. */
static void apply_rules(const struct report *report, const struct candidate *candidate,
			uint64_t limit_bytes, struct job *job)
{
	const struct settings *settings = report->options.what_if_settings;
	struct subject subject = { .cgroup = report_name(report, candidate->cgroup),
				   .comm = report_name(report, candidate->comm),
				   .uid = job->uid };
	struct effects effects = rules_effects(settings, rules_match(settings, &subject));
	bool from_rule = job->shield == SHIELD_RULE_LAST || job->shield == SHIELD_RULE_ALWAYS ||
			 job->shield == SHIELD_UNLISTED;

	job->shield = rules_shield(settings, &effects, from_rule ? SHIELD_NONE : job->shield);
	job->priority = effects.priority;
	job->share_bytes = amount_bytes(effects.share, limit_bytes);
}

static const struct candidate *choose_again(const struct report *report,
					    const struct decision *decision)
{
	const struct candidate *candidates = &report->candidates.items[decision->first_candidate];
	struct rank_context context = decision_rank_context(decision);
	struct job jobs[LOG_MAX_CANDIDATES] = { 0 };

	for (uint32_t i = 0; i < decision->candidate_count; i++) {
		jobs[i] = candidates[i].job;
		jobs[i].process_index = (uint16_t)i;
		if (report->options.what_if_settings)
			apply_rules(report, &candidates[i], decision->limit_bytes, &jobs[i]);
	}
	context.policy = policy_for(report, decision);
	rank_jobs(jobs, decision->candidate_count, &context);
	return shield_tier(jobs->shield) == TIER_NEVER ? NULL : &candidates[jobs->process_index];
}

static bool has_facts(const struct report *report, const struct decision *decision)
{
	const struct job *victim;

	if (!decision->candidate_count || !decision->victim.pid)
		return false;
	victim = &report->candidates.items[decision->first_candidate].job;
	return victim->freed_bytes || victim->growth_bytes;
}

struct what_if what_if_run(const struct report *report)
{
	struct what_if result = { 0 };

	for (size_t i = 0; i < report->incidents.count; i++) {
		const struct incident *incident = &report->incidents.items[i];
		const struct candidate *victim;

		if (!incident_is_preemption(incident))
			continue;
		if (!has_facts(report, incident->decision)) {
			result.without_facts++;
			continue;
		}
		result.compared++;
		victim = choose_again(report, incident->decision);
		if (victim != &report->candidates.items[incident->decision->first_candidate])
			ARRAY_ADD(result.changes, (struct change){ incident, victim });
	}
	return result;
}
