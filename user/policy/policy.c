// SPDX-License-Identifier: BSD-2-Clause
#include "policy/policy.h"

#include "policy/gather.h"
#include "policy/rules.h"
#include "policy/shield.h"
#include "policy/units.h"
#include "policy/workload.h"

/* srun, a shell or a container's init is no neighbour to save. */
#define HELPER_MAX_BYTES (4 * MIB)
#define WORTH_WAITING_FOR_BYTES (256 * KIB)

uint64_t policy_worth_bytes(uint64_t limit_bytes)
{
	return max_u64(min_u64(limit_bytes / 50, 256 * MIB), min_u64(limit_bytes / 8, 4 * MIB));
}

struct effects policy_job_effects(const struct settings *settings, const struct decision *decision,
				  const struct job *job)
{
	return rules_effects(settings, decision->standings[job->process_index].rules);
}

static enum policy policy_of_domain(const struct shortage *shortage)
{
	const struct snapshot *snapshot = shortage->snapshot;
	const struct settings *settings = shortage->settings;
	uint64_t rules =
		rules_match_domain(settings, SNAPSHOT_PATH(snapshot, snapshot->domain_index));

	return rules_effects(settings, rules).policy ?: settings->policy ?: POLICY_BLAME;
}

static const struct process_facts *find_dying(const struct snapshot *snapshot)
{
	const struct process_facts *largest = NULL;

	for (size_t i = 0; i < snapshot->process_count; i++) {
		const struct process_facts *process = &snapshot->processes[i];

		if ((process->flags & (PROCESS_DYING | PROCESS_STUCK)) == PROCESS_DYING &&
		    process->freed_bytes >=
			    (largest ? largest->freed_bytes : WORTH_WAITING_FOR_BYTES))
			largest = process;
	}
	return largest;
}

static bool is_in_first_job(const struct decision *decision, size_t process)
{
	return decision->standings[process].head == decision->jobs[0].process_index;
}

static bool kernel_may_kill(const struct process_facts *process)
{
	return process->oom_score_adj != -1000 && !(process->flags & PROCESS_DYING);
}

static size_t kernels_choice(const struct shortage *shortage)
{
	const struct snapshot *snapshot = shortage->snapshot;
	size_t choice = NO_INDEX;
	double highest = 0;

	for (size_t i = 0; i < snapshot->process_count; i++) {
		const struct process_facts *process = &snapshot->processes[i];
		double score = rank_kernel_score(process->kernel_size_bytes, process->oom_score_adj,
						 shortage->limit_bytes);

		if (kernel_may_kill(process) &&
		    (choice == NO_INDEX || score > highest ||
		     (score == highest && process->pid > snapshot->processes[choice].pid))) {
			choice = i;
			highest = score;
		}
	}
	return choice;
}

static bool kernel_kills_only_first_job(const struct shortage *shortage,
					const struct decision *decision)
{
	const struct snapshot *snapshot = shortage->snapshot;
	size_t choice = kernels_choice(shortage), group = NO_INDEX;

	if (choice == NO_INDEX || !is_in_first_job(decision, choice))
		return false;
	for (size_t at = snapshot->processes[choice].cgroup_index;
	     snapshot_cgroup_within(snapshot, at, snapshot->domain_index);
	     at = snapshot->cgroups[at].parent_index)
		if (snapshot->cgroups[at].kills_as_group)
			group = at;
	for (size_t i = 0; group != NO_INDEX && i < snapshot->process_count; i++)
		if (kernel_may_kill(&snapshot->processes[i]) && !is_in_first_job(decision, i) &&
		    snapshot_cgroup_within(snapshot, snapshot->processes[i].cgroup_index, group))
			return false;
	return true;
}

/* Whether some manager reads the kernel's count of kills in this domain. */
static bool is_managed(const struct snapshot *snapshot)
{
	for (size_t at = snapshot->domain_index; at != NO_INDEX;
	     at = snapshot->cgroups[at].parent_index)
		if (workload_kind(SNAPSHOT_PATH(snapshot, at)))
			return true;
	return false;
}

/* Other jobs, less supervisors and the first job's own wrappers and helpers. */
static uint32_t count_co_runners(const struct shortage *shortage, const struct decision *decision,
				 uint64_t least_bytes)
{
	const struct snapshot *snapshot = shortage->snapshot;
	const struct job *first = &decision->jobs[0];
	uint32_t count = 0;

	for (const struct job *job = first + 1; job < first + decision->job_count; job++) {
		bool is_relative =
			snapshot_process_within(snapshot, first->process_index,
						job->process_index) ||
			snapshot_process_within(snapshot, job->process_index, first->process_index);

		if (job->shield == SHIELD_TOO_SMALL)
			count += job->freed_bytes >= (is_relative ? HELPER_MAX_BYTES : least_bytes);
		else
			count += job->shield != SHIELD_INIT && job->shield != SHIELD_AGENT &&
				 job->shield != SHIELD_SUPERVISOR &&
				 (shield_tier(job->shield) != TIER_NEVER ||
				  job->freed_bytes >= HELPER_MAX_BYTES);
	}
	return count;
}

static bool has_nobody_to_save(const struct shortage *shortage, const struct decision *decision)
{
	const struct snapshot *snapshot = shortage->snapshot;

	return shortage->trigger == TRIGGER_WALL && !snapshot_is_machine(snapshot) &&
	       !snapshot->overflowed && decision->jobs[0].unit != UNIT_SWARM &&
	       !count_co_runners(shortage, decision, is_managed(snapshot) ? HELPER_MAX_BYTES : 0) &&
	       kernel_kills_only_first_job(shortage, decision);
}

static uint64_t summed_bytes(const struct decision *decision, bool only_protected)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < decision->job_count; i++)
		if (!only_protected || decision->jobs[i].shield != SHIELD_TOO_SMALL)
			bytes = plus_u64(bytes, decision->jobs[i].freed_bytes);
	return bytes;
}

uint64_t policy_held_bytes(const struct decision *decision, const struct job *except)
{
	uint64_t bytes = 0;

	for (const struct job *job = decision->jobs; job < decision->jobs + decision->job_count;
	     job++)
		if (job != except)
			bytes = plus_u64(bytes, max_u64(job->freed_bytes, job->growth_bytes));
	return bytes;
}

static const char *name_holder(const struct snapshot *snapshot, const struct decision *decision)
{
	const struct gauge *gauge = &snapshot->gauge;
	uint64_t protected_bytes = summed_bytes(decision, true);
	uint64_t jobs_bytes = summed_bytes(decision, false);
	uint64_t shared_bytes = 0;

	for (size_t i = 0; i < snapshot->process_count; i++)
		shared_bytes = max_u64(shared_bytes, snapshot->processes[i].shared_bytes);

	const struct {
		const char *name;
		uint64_t bytes;
	} * largest, holders[] = {
		{ "protected", protected_bytes },
		{ "small_jobs",
		  snapshot->overflowed ? gauge->anon_bytes : jobs_bytes - protected_bytes },
		{ "shared", shared_bytes },
		{ "tmpfs", minus_u64(gauge->anon_bytes, plus_u64(jobs_bytes, shared_bytes)) },
		{ "kernel",
		  minus_u64(gauge->usage_bytes, plus_u64(gauge->anon_bytes, gauge->cache_bytes)) },
	};

	largest = holders;
	for (size_t i = 1; i < COUNT_OF(holders); i++)
		if (holders[i].bytes > largest->bytes)
			largest = &holders[i];
	return largest->name;
}

/* No job has clearly caused it, and much of the memory is in none that has been seen. */
static bool could_be_small_processes(const struct shortage *shortage,
				     const struct decision *decision)
{
	const struct gauge *gauge = &shortage->snapshot->gauge;
	uint64_t unseen_bytes = minus_u64(minus_u64(gauge->usage_bytes, gauge->cache_bytes),
					  summed_bytes(decision, false));

	return decision->jobs[0].growth_bytes < shortage->limit_bytes / 32 &&
	       unseen_bytes > shortage->limit_bytes / 8;
}

static uint32_t count_worthwhile(const struct decision *decision)
{
	uint32_t count = 0;

	for (size_t i = 0; i < decision->job_count; i++)
		count += shield_tier(decision->jobs[i].shield) != TIER_NEVER;
	return count;
}

static enum verdict give_verdict(const struct shortage *shortage, const struct decision *decision)
{
	if (decision->dying)
		return VERDICT_WAIT;
	if (!decision->context.job_count)
		return VERDICT_NO_VICTIM;
	return has_nobody_to_save(shortage, decision) ? VERDICT_DEFER : VERDICT_KILL;
}

void policy_decide(const struct shortage *shortage, struct decision *decision)
{
	enum verdict verdict;

	shield_processes(shortage, decision->standings);
	units_assign(shortage, decision->standings);
	gather_jobs(shortage, decision);
	decision->context = (struct rank_context){ .policy = policy_of_domain(shortage),
						   .limit_bytes = shortage->limit_bytes,
						   .job_count = count_worthwhile(decision) };
	rank_jobs(decision->jobs, decision->job_count, &decision->context);

	decision->dying = find_dying(shortage->snapshot);
	decision->verdict = verdict = give_verdict(shortage, decision);
	decision->reason =
		verdict == VERDICT_NO_VICTIM ? name_holder(shortage->snapshot, decision) : NULL;
	decision->co_runners = decision->context.job_count
				       ? count_co_runners(shortage, decision, NOTABLE_BYTES)
				       : 0;
	decision->wants_every_process = verdict == VERDICT_KILL
						? could_be_small_processes(shortage, decision)
						: verdict != VERDICT_WAIT;
}

static bool is_under_inner_limit(const struct snapshot *snapshot, size_t cgroup)
{
	for (; cgroup != snapshot->domain_index && cgroup != NO_INDEX;
	     cgroup = snapshot->cgroups[cgroup].parent_index)
		if (snapshot->cgroups[cgroup].is_full)
			return true;
	return false;
}

const struct process_facts *policy_stalled_process(const struct shortage *shortage,
						   const struct decision *decision)
{
	const struct snapshot *snapshot = shortage->snapshot;

	for (size_t i = 0; decision->context.job_count && i < snapshot->process_count; i++) {
		const struct process_facts *process = &snapshot->processes[i];

		/* A job may slow itself within its own limit for as long as it likes. */
		if ((process->flags & (PROCESS_STALLED | PROCESS_DYING)) == PROCESS_STALLED &&
		    !is_under_inner_limit(snapshot, process->cgroup_index) &&
		    (snapshot_is_machine(snapshot) || !is_in_first_job(decision, i)))
			return process;
	}
	return NULL;
}
