// SPDX-License-Identifier: BSD-2-Clause
/* Surveys a domain and ranks it, step for step as the agent does at a wall. */
#include <errno.h>

#include "live/live.h"
#include "policy/declared.h"
#include "policy/rules.h"
#include "snapshot/survey.h"

/* A cgroup's limit can be more than the machine has. */
static uint64_t reachable_bytes(const struct live_domain *domain)
{
	return min_u64(domain->figures.limit_bytes, declared_context_now().machine_bytes);
}

static int survey(struct live *live, const struct live_domain *domain, uint32_t extra_pid,
		  bool takes_every_process, struct snapshot *snapshot)
{
	int error = live_take_turn(live);

	if (error)
		return error;
	error = survey_gauge(&live->kernel, domain->handle);
	if (!error) {
		survey_notable(&live->kernel, reachable_bytes(domain), extra_pid);
		if (takes_every_process)
			survey_rest(&live->kernel);
		*snapshot = live->kernel.desk->snapshot;
	}
	live_end_turn(live);
	return error;
}

static void read_clues(const struct settings *settings, const struct snapshot *snapshot,
		       struct clues *clues)
{
	*clues = (struct clues){ 0 };
	for (size_t i = 0; i < snapshot->cgroup_count; i++)
		if (snapshot->cgroups[i].attribute_stamp)
			clues->marks[i] = clues_read_marks(SNAPSHOT_PATH(snapshot, i));
	if (!rules_needing_program(settings))
		return;
	for (size_t i = 0; i < snapshot->process_count; i++)
		if (!clues_read_program(settings, snapshot->processes[i].living_tid,
					&clues->program_rules[i]))
			clues->program_rules[i] = clues_cautious_rules(settings);
}

int live_rank(struct live *live, const struct live_domain *domain, uint32_t extra_pid,
	      struct live_ranking *ranking)
{
	const struct shortage shortage = {
		.snapshot = &ranking->snapshot,
		.clues = &ranking->clues,
		.settings = &live->settings,
		.trigger = domain->bound == BOUND_DECLARED ? TRIGGER_LIMIT
			   : domain->bound == BOUND_HIGH   ? TRIGGER_STALL
							   : TRIGGER_WALL,
		.limit_bytes = reachable_bytes(domain),
		.agent_pid = live->controls.agent_pid,
		.has_declared_limit = domain->has_declared_limit,
	};

	for (bool takes_every_process = false;; takes_every_process = true) {
		int error =
			survey(live, domain, extra_pid, takes_every_process, &ranking->snapshot);

		if (error)
			return error;
		read_clues(&live->settings, &ranking->snapshot, &ranking->clues);
		policy_decide(&shortage, &ranking->decision);
		if (takes_every_process || !ranking->decision.wants_every_process ||
		    ranking->snapshot.overflowed)
			return 0;
	}
}

int live_find_process(struct live *live, uint32_t pid, struct process_facts *process,
		      char cgroup[static CGROUP_PATH_BYTES])
{
	const struct process_facts *found = NULL;
	int error = live_take_turn(live);

	if (error)
		return error;
	error = survey_open(&live->kernel, MACHINE_HANDLE);
	if (!error)
		found = survey_process(&live->kernel, pid);
	if (found) {
		*process = *found;
		snapshot_path(&live->kernel.desk->snapshot, found->cgroup_index, cgroup);
	}
	live_end_turn(live);
	return error ?: found ? 0 : -ESRCH;
}

int live_measure_all(struct live *live)
{
	/* A survey measures each process before it asks whether that is large enough. None is. */
	const struct request request = { .operation = OPERATION_SURVEY,
					 .floor_bytes = UNLIMITED_BYTES,
					 .ceiling_bytes = UNLIMITED_BYTES,
					 .is_thorough = true };
	int error = live_take_turn(live);

	if (error)
		return error;
	error = kernel_request(&live->kernel, &request);
	live_end_turn(live);
	return error;
}
