// SPDX-License-Identifier: BSD-2-Clause
#include "agent/tell.h"

#include <string.h>

#include "log/journal.h"
#include "snapshot/survey.h"

/* A wall long after a decision is no longer the shortage that it was about. */
#define DECISION_STANDS_NS (60 * SECOND_NS)

static bool add_job(struct story *story, size_t index, const struct job *job, struct text *cgroups,
		    struct record_job *entry)
{
	const char *cgroup = SNAPSHOT_PATH(assessment.snapshot, job->cgroup_index);

	story->jobs[index] = *job;
	*entry = (struct record_job){ &story->jobs[index], cgroups->chars + cgroups->length };
	text_append(cgroups, cgroup, strlen(cgroup) + 1);
	return !cgroups->overflowed;
}

static void add_jobs(struct story *story, const struct job *first)
{
	const struct decision *decision = &assessment.decision;
	struct text cgroups = text_in(story->cgroups, sizeof(story->cgroups));
	struct record *record = &story->record;

	if (first)
		add_job(story, 0, first, &cgroups, &record->victim);
	for (const struct job *job = decision->jobs; job < decision->jobs + decision->job_count;
	     job++) {
		size_t count = record->runner_up_count;

		if (job == first || job->shield == SHIELD_AGENT)
			continue;
		if (count == COUNT_OF(record->runners_up) ||
		    !add_job(story, count + 1, job, &cgroups, &record->runners_up[count]))
			return;
		record->runner_up_count++;
	}
}

void tell_compose(struct story *story, enum event event, const struct job *first)
{
	story->record = (struct record){
		.event = event,
		.mono_ns = clock_mono_ns(),
		.dry_run = agent.settings->dry_run,
		.incident = domain_incident(assessment.domain),
		.domain = assessment.facts,
		.trigger = assessment.shortage.trigger,
		.policy = assessment.decision.context.policy,
		.co_runners = assessment.decision.co_runners,
	};
	add_jobs(story, first);
}

void tell(enum event event, const struct job *first, const char *reason)
{
	struct story story;

	tell_compose(&story, event, first);
	story.record.reason = reason;
	journal_write(&story.record);
}

static bool decision_stands(const struct incident *incident, const struct record *record)
{
	if (!incident->decided_ns)
		return false;
	if (record->trigger == TRIGGER_WALL &&
	    record->mono_ns > incident->decided_ns + DECISION_STANDS_NS)
		return false;
	if (incident->decision == EVENT_NO_VICTIM)
		return record->event == EVENT_NO_VICTIM;
	return survey_finds(&agent.kernel, incident->victim_pid, incident->victim_start_ns);
}

bool tell_once(struct story *story)
{
	struct domain *domain = assessment.domain;
	struct record *record = &story->record;

	if (decision_stands(&domain->incident, record))
		return false;
	if (domain->incident.decided_ns)
		domain->incident = (struct incident){ 0 };
	record->incident = domain_incident(domain);
	domain->incident.decided_ns = record->mono_ns;
	domain->incident.decision = record->event;
	if (record->victim.job) {
		domain->incident.victim_pid = record->victim.job->pid;
		domain->incident.victim_start_ns = assess_head(record->victim.job)->start_ns;
	}
	journal_write(record);
	return true;
}

void tell_sample(void)
{
	const struct decision *decision = &assessment.decision;
	struct record_job jobs[RECORD_MAX_JOBS];
	size_t count = 0;

	for (size_t i = 0; i < decision->job_count && count < RECORD_MAX_JOBS; i++)
		if (decision->jobs[i].freed_bytes >= NOTABLE_BYTES)
			jobs[count++] = (struct record_job){ .job = &decision->jobs[i] };
	journal_sample(assessment.now_ns, &assessment.facts, jobs, count);
}

void tell_news(enum event event, const char *reason)
{
	journal_write(&(struct record){ .event = event,
					.mono_ns = clock_mono_ns(),
					.dry_run = agent.settings->dry_run,
					.degraded = agent.degraded,
					.reason = reason });
}
