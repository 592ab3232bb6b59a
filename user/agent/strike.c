// SPDX-License-Identifier: BSD-2-Clause
#include "agent/strike.h"

#include <signal.h>
#include <string.h>

#include "action/hooks.h"
#include "agent/grace.h"
#include "agent/members.h"
#include "log/journal.h"

#define RESPAWN_WITHIN_NS (60 * SECOND_NS)

static void note_respawn(struct respawn_loop *loop, struct record *record)
{
	const struct job *job = record->victim.job;
	uint64_t since_ns = minus_u64(record->mono_ns, loop->killed_ns);

	if (!loop->count || since_ns > RESPAWN_WITHIN_NS ||
	    job->age_ms * MILLISECOND_NS > since_ns || job->uid != loop->uid ||
	    strcmp(job->comm, loop->comm) != 0) {
		*loop = (struct respawn_loop){ .first_incident = record->incident,
					       .uid = job->uid };
		memcpy(loop->comm, job->comm, COMM_BYTES);
	}
	loop->killed_ns = record->mono_ns;
	if (++loop->count > 1) {
		record->loop = loop->first_incident;
		record->loop_count = loop->count;
	}
}

/* Returns whether a signal went. */
static bool preempt(struct story *story, const struct job *job, int signal, uint64_t trigger_ns)
{
	const struct settings *settings = agent.settings;
	struct record *record = &story->record;
	uint64_t signalled_ns;

	tell_compose(story, settings->dry_run ? EVENT_WOULD_PREEMPT : EVENT_PREEMPT, job);
	record->signal = signal;
	if (settings->dry_run) {
		record->reaction_us = minus_u64(record->mono_ns, trigger_ns) / MICROSECOND_NS;
		tell_once(story);
		return false;
	}
	hooks_run(settings, settings->before_kill, record);
	signalled_ns = members_signal(job, signal);
	if (!signalled_ns)
		return false;
	record->mono_ns = signalled_ns;
	record->reaction_us = minus_u64(signalled_ns, trigger_ns) / MICROSECOND_NS;
	note_respawn(&assessment.domain->loop, record);
	journal_write(record);
	return true;
}

static bool escalate(struct story *story, const struct job *job, struct grace *grace)
{
	tell_compose(story, EVENT_ESCALATE, job);
	story->record.incident = grace->record.incident;
	story->record.signal = SIGKILL;
	grace_end(grace);
	if (members_signal(job, SIGKILL))
		journal_write(&story->record);
	return true;
}

void strike_kill(const struct job *job, uint64_t trigger_ns)
{
	struct grace *grace = agent.settings->dry_run ? NULL : grace_of(job);
	struct story story;

	if (!(grace ? escalate(&story, job, grace) : preempt(&story, job, SIGKILL, trigger_ns)))
		return;
	hooks_run(agent.settings, agent.settings->after_kill, &story.record);
	domain_end_incident(assessment.domain);
}

void strike_terminate(const struct job *job, enum deadline deadline)
{
	uint64_t grace_ns = assess_effects(job).grace_ns ?: agent.settings->grace_ns;
	uint64_t start_ns = assess_head(job)->start_ns;
	struct grace *grace = grace_of(job);
	struct story story;

	if (grace && deadline != DEADLINE_WALL)
		grace->deadline_ns = min_u64(grace->deadline_ns, grace->record.mono_ns + grace_ns);
	if (grace ? assessment.now_ns >= grace->deadline_ns : !grace_ns)
		strike_kill(job, assessment.now_ns);
	else if (!grace && grace_has_room() && preempt(&story, job, SIGTERM, assessment.now_ns))
		grace_begin(&story, start_ns,
			    deadline == DEADLINE_WALL ? NEVER_NS : story.record.mono_ns + grace_ns,
			    deadline == DEADLINE_OWN_LIMIT);
}

void strike_nobody(const char *reason)
{
	struct story story;

	tell_compose(&story, reason ? EVENT_NO_VICTIM : EVENT_DEFER,
		     reason ? NULL : assessment.decision.jobs);
	story.record.reason = reason;
	tell_once(&story);
}
