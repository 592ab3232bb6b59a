// SPDX-License-Identifier: BSD-2-Clause
#include "agent/grace.h"

#include <string.h>

#include "action/hooks.h"
#include "snapshot/survey.h"

#define MAX_GRACES 8
#define CHECK_EVERY_NS (100 * MILLISECOND_NS)
/* A job that was let off gets a new SIGTERM if it offends again after this. */
#define REMEMBERED_NS (60 * SECOND_NS)

static struct grace graces[MAX_GRACES];
static uint64_t checked_ns;

#define FOR_EACH_GRACE(each)                                                                       \
	for (struct grace * (each) = graces; (each) < graces + MAX_GRACES; (each)++)               \
		if ((each)->job.pid)

void grace_end(struct grace *grace)
{
	grace->job.pid = 0;
}

static void end_those_gone(void)
{
	FOR_EACH_GRACE(grace) {
		char domain[CGROUP_PATH_BYTES] = "";

		if (survey_finds(&agent.kernel, grace->job.pid, grace->start_ns))
			continue;
		grace->record.domain.path = memcpy(domain, grace->cgroup, grace->domain_length);
		hooks_run(agent.settings, agent.settings->after_kill, &grace->record);
		grace_end(grace);
	}
}

/* One that is only remembered gives way to a new one. */
static struct grace *free_slot(void)
{
	struct grace *spare = NULL;

	for (struct grace *grace = graces; grace < graces + MAX_GRACES; grace++) {
		if (!grace->job.pid)
			return grace;
		if (grace->deadline_ns < checked_ns || grace->deadline_ns == NEVER_NS)
			spare = grace;
	}
	return spare;
}

bool grace_has_room(void)
{
	end_those_gone();
	return free_slot();
}

void grace_begin(const struct story *story, uint64_t start_ns, uint64_t deadline_ns,
		 bool is_own_limit)
{
	const struct record *record = &story->record;
	struct grace *grace = free_slot();

	*grace = (struct grace){
		.deadline_ns = deadline_ns,
		.start_ns = start_ns,
		.forget_ns =
			(deadline_ns == NEVER_NS ? record->mono_ns : deadline_ns) + REMEMBERED_NS,
		.is_own_limit = is_own_limit,
		.record = *record,
		.job = *record->victim.job,
		.domain_length = strlen(record->domain.path),
	};
	strncpy(grace->cgroup, record->victim.cgroup, sizeof(grace->cgroup) - 1);
	grace->record.victim = (struct record_job){ &grace->job, grace->cgroup };
	grace->record.runner_up_count = 0;
}

struct grace *grace_of(const struct job *job)
{
	FOR_EACH_GRACE(grace) {
		const struct process_facts *process =
			snapshot_find(assessment.snapshot, grace->job.pid);

		if (process && process->start_ns == grace->start_ns &&
		    assess_job_of(process) == job)
			return grace;
	}
	return NULL;
}

uint64_t grace_next_ns(void)
{
	uint64_t next_ns = NEVER_NS;

	FOR_EACH_GRACE(grace)
		next_ns = min_u64(min_u64(next_ns, checked_ns + CHECK_EVERY_NS),
				  grace->deadline_ns > checked_ns ? grace->deadline_ns : NEVER_NS);
	return next_ns;
}

const struct grace *grace_check(void)
{
	uint64_t now_ns = clock_mono_ns();
	const struct grace *due = NULL;

	end_those_gone();
	FOR_EACH_GRACE(grace) {
		if (now_ns > grace->forget_ns)
			grace_end(grace);
		else if (grace->deadline_ns > checked_ns && grace->deadline_ns <= now_ns &&
			 (!due || grace->deadline_ns < due->deadline_ns))
			due = grace;
	}
	checked_ns = due ? due->deadline_ns : now_ns;
	return due;
}
