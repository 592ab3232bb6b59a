// SPDX-License-Identifier: BSD-2-Clause
#include "policy/shield.h"

#include "policy/rules.h"
#include "policy/workload.h"

#define UNKILLABLE_ADJUSTMENT (-1000)
#define GUARANTEED_ADJUSTMENT (-900)

/* systemd's rule, so that a user can steer kills within their own limit but not out of it. */
enum shield shield_of_marks(const struct shortage *shortage, size_t cgroup)
{
	uint32_t owner = shortage->snapshot->cgroups[cgroup].owner_uid;
	uint8_t marks = shortage->clues->marks[cgroup];

	if (!marks || (owner && owner != snapshot_domain(shortage->snapshot)->owner_uid))
		return SHIELD_NONE;
	return marks & MARK_OMIT ? SHIELD_OMIT : SHIELD_AVOID;
}

/* As in the kernel, a reservation holds only as far as every ancestor below the domain backs it. */
static bool is_within_reservation(const struct snapshot *snapshot, size_t cgroup)
{
	uint64_t needed_bytes = UNLIMITED_BYTES;

	for (; cgroup != snapshot->domain_index && cgroup != NO_INDEX;
	     cgroup = snapshot->cgroups[cgroup].parent_index) {
		const struct cgroup_facts *facts = &snapshot->cgroups[cgroup];

		if (facts->reserved_bytes < needed_bytes)
			needed_bytes =
				facts->reserved_bytes && facts->usage_bytes <= facts->reserved_bytes
					? facts->usage_bytes
					: UNLIMITED_BYTES;
	}
	return needed_bytes != UNLIMITED_BYTES;
}

static bool is_supervisor(const struct process_facts *process, const char *cgroup)
{
	return workload_is_supervisor(&(struct supervisor_clues){
		.cgroup = cgroup,
		.comm = process->comm,
		.uid = process->uid,
		.oom_score_adj = process->oom_score_adj,
		.in_host_pid_namespace = !(process->flags & PROCESS_IN_PID_NAMESPACE),
		.is_namespace_init = process->flags & PROCESS_NAMESPACE_INIT,
		.footprint_bytes = max_u64(process->freed_bytes, process->gained_bytes) ?: 1,
	});
}

static enum shield innate_shield(const struct shortage *shortage,
				 const struct process_facts *process, const char *cgroup)
{
	enum shield marked = shield_of_marks(shortage, process->cgroup_index);

	if (process->pid == 1)
		return SHIELD_INIT;
	if (process->pid == shortage->agent_pid)
		return SHIELD_AGENT;
	if (process->oom_score_adj == UNKILLABLE_ADJUSTMENT)
		return SHIELD_UNKILLABLE;
	if (is_supervisor(process, cgroup))
		return SHIELD_SUPERVISOR;
	if (marked)
		return marked;
	if (process->oom_score_adj <= GUARANTEED_ADJUSTMENT)
		return SHIELD_GUARANTEED;
	if (is_within_reservation(shortage->snapshot, process->cgroup_index))
		return SHIELD_RESERVED;
	return SHIELD_NONE;
}

void shield_processes(const struct shortage *shortage, struct standing *standings)
{
	const struct snapshot *snapshot = shortage->snapshot;
	char path[CGROUP_PATH_BYTES];

	for (size_t i = 0; i < snapshot->process_count; i++) {
		const struct process_facts *process = &snapshot->processes[i];
		struct subject subject = {
			.cgroup = snapshot_path(snapshot, process->cgroup_index, path),
			.comm = process->comm,
			.uid = process->uid,
			.program_rules = shortage->clues->program_rules[i],
		};
		uint64_t rules = rules_match(shortage->settings, &subject);
		struct effects effects = rules_effects(shortage->settings, rules);

		standings[i] = (struct standing){
			.rules = rules,
			.shield = (uint8_t)rules_shield(shortage->settings, &effects,
							innate_shield(shortage, process, path)),
		};
	}
}
