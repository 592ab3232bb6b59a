// SPDX-License-Identifier: BSD-2-Clause
#include "policy/gather.h"

#include <string.h>

#include "policy/rules.h"
#include "policy/shield.h"

#define NEW_FOR_NS (60 * SECOND_NS)
#define SWARM_MIN_PROCESSES 3

/* The processes of one job, oldest first. */
struct members {
	size_t count;
	uint16_t indices[SNAPSHOT_MAX_PROCESSES];
};

#define FOR_EACH_MEMBER(process, snapshot, members)                                                \
	for (size_t member_ = 0;                                                                   \
	     member_ < (members)->count &&                                                         \
	     ((process) = &(snapshot)->processes[(members)->indices[member_]]);                    \
	     member_++)

static uint64_t judged_ns(const struct shortage *shortage)
{
	return shortage->began_ns ?: shortage->snapshot->mono_ns;
}

static bool is_new(const struct snapshot *snapshot, const struct process_facts *process)
{
	return minus_u64(snapshot->mono_ns, process->start_ns) < NEW_FOR_NS;
}

static bool is_older(const struct process_facts *a, const struct process_facts *b)
{
	return a->start_ns != b->start_ns ? a->start_ns < b->start_ns : a->pid < b->pid;
}

static void sort_by_age(const struct snapshot *snapshot, struct members *members)
{
	for (size_t next = 1; next < members->count; next++) {
		uint16_t moved = members->indices[next];
		size_t place = next;

		for (; place && is_older(&snapshot->processes[moved],
					 &snapshot->processes[members->indices[place - 1]]);
		     place--)
			members->indices[place] = members->indices[place - 1];
		members->indices[place] = moved;
	}
}

static uint64_t own_growth_bytes(const struct shortage *shortage,
				 const struct process_facts *process)
{
	return growth_fade(process->gained_bytes, minus_u64(judged_ns(shortage), process->grew_ns),
			   process->pace_ns);
}

static uint64_t summed_growth_bytes(const struct shortage *shortage, const struct members *members)
{
	const struct process_facts *process;
	uint64_t bytes = 0;

	FOR_EACH_MEMBER(process, shortage->snapshot, members)
		bytes += own_growth_bytes(shortage, process);
	return bytes;
}

/* A job can also grow by starting processes that each stay flat. Every birth is then a step. */
static uint64_t birth_growth_bytes(const struct shortage *shortage, const struct members *members)
{
	const struct process_facts *process;
	struct growth growth = { 0 };
	size_t births = 0;

	FOR_EACH_MEMBER(process, shortage->snapshot, members) {
		if (!is_new(shortage->snapshot, process))
			continue;
		if (!births++)
			growth_start(&growth, 0, process->start_ns);
		growth_update(&growth,
			      growth.level_bytes + min_u64(process->gained_bytes, GROWTH_MAX_BYTES),
			      process->start_ns, true);
	}
	if (births < SWARM_MIN_PROCESSES)
		return 0;
	return growth_fade(growth.gained_bytes, minus_u64(judged_ns(shortage), growth.grew_ns),
			   growth.pace_ns);
}

static bool could_swarm(const struct shortage *shortage, const struct decision *decision,
			size_t index)
{
	const struct process_facts *process = &shortage->snapshot->processes[index];

	return !decision->standings[index].unit && is_new(shortage->snapshot, process) &&
	       max_u64(process->freed_bytes, process->gained_bytes) < shortage->limit_bytes / 8;
}

/* Compilers under make are cousins, not siblings, so kin is judged by the process group. */
static bool are_kin(const struct decision *decision, const struct snapshot *snapshot, size_t a,
		    size_t b)
{
	const struct process_facts *first = &snapshot->processes[a];
	const struct process_facts *second = &snapshot->processes[b];

	return first->process_group == second->process_group &&
	       first->cgroup_index == second->cgroup_index && first->uid == second->uid &&
	       first->oom_score_adj == second->oom_score_adj &&
	       decision->standings[a].rules == decision->standings[b].rules;
}

static bool share_a_job(const struct shortage *shortage, const struct decision *decision, size_t a,
			size_t b)
{
	const struct standing *first = &decision->standings[a], *second = &decision->standings[b];
	const struct process_facts *processes = shortage->snapshot->processes;

	if (first->unit != second->unit)
		return false;
	if (first->unit == UNIT_PROCESS_GROUP)
		return processes[a].process_group == processes[b].process_group;
	if (first->unit == UNIT_UNSET)
		return (could_swarm(shortage, decision, a) && could_swarm(shortage, decision, b) &&
			are_kin(decision, shortage->snapshot, a, b));
	return first->root == second->root;
}

/* The largest; but a member that holds little and takes much, as a writer of tmpfs does, counts. */
static uint16_t head_of(const struct snapshot *snapshot, const struct members *members)
{
	const struct process_facts *process, *head = &snapshot->processes[members->indices[0]];

	FOR_EACH_MEMBER(process, snapshot, members)
		if (max_u64(process->freed_bytes, process->gained_bytes) >=
		    max_u64(head->freed_bytes, head->gained_bytes))
			head = process;
	return (uint16_t)(head - snapshot->processes);
}

static void add_up(const struct shortage *shortage, const struct members *members, struct job *job)
{
	const struct snapshot *snapshot = shortage->snapshot;
	const struct process_facts *process;
	uint64_t children = 0, faults_per_s = 0, shared_bytes = 0;

	FOR_EACH_MEMBER(process, snapshot, members) {
		job->freed_bytes = plus_u64(job->freed_bytes, process->freed_bytes);
		job->kernel_size_bytes =
			max_u64(job->kernel_size_bytes, process->kernel_size_bytes);
		job->cpu_ms += process->cpu_ns / MILLISECOND_NS;
		faults_per_s += process->faults_per_s;
		children += process->children;
		if (process->children && members->count > 1 && job->unit != UNIT_SWARM)
			shared_bytes = max_u64(shared_bytes, process->shared_bytes);
	}
	job->freed_bytes = plus_u64(job->freed_bytes, shared_bytes);
	job->processes = (uint32_t)members->count;
	job->dependants = (uint32_t)minus_u64(children, members->count - 1);
	job->faults_per_s = (uint32_t)min_u64(faults_per_s, UINT32_MAX);
	job->growth_bytes = max_u64(summed_growth_bytes(shortage, members),
				    birth_growth_bytes(shortage, members));
	job->age_ms =
		minus_u64(snapshot->mono_ns, snapshot->processes[members->indices[0]].start_ns) /
		MILLISECOND_NS;
}

static enum shield job_shield(const struct shortage *shortage, const struct standing *head,
			      const struct job *job)
{
	enum shield marked = job->unit == UNIT_CGROUP ? shield_of_marks(shortage, head->root) : 0;
	enum shield shield =
		shield_tier(marked) > shield_tier(head->shield) ? marked : head->shield;
	bool is_filling = job->growth_bytes >= plus_u64(job->freed_bytes, NOTABLE_BYTES);

	if (shield_tier(shield) != TIER_NEVER && !is_filling &&
	    job->freed_bytes < policy_worth_bytes(shortage->limit_bytes))
		return SHIELD_TOO_SMALL;
	return shield;
}

static void add_job(const struct shortage *shortage, struct decision *decision,
		    const struct members *members, enum job_unit unit)
{
	uint16_t index = head_of(shortage->snapshot, members);
	const struct process_facts *head = &shortage->snapshot->processes[index];
	struct effects effects =
		rules_effects(shortage->settings, decision->standings[index].rules);
	struct job *job = &decision->jobs[decision->job_count++];

	*job = (struct job){ .pid = head->pid,
			     .uid = head->uid,
			     .oom_score_adj = head->oom_score_adj,
			     .unit = unit,
			     .priority = effects.priority ?: PRIORITY_NORMAL,
			     .share_bytes = amount_bytes(effects.share, shortage->limit_bytes),
			     .process_index = index,
			     .cgroup_index = head->cgroup_index };
	memcpy(job->comm, head->comm, COMM_BYTES - 1);
	add_up(shortage, members, job);
	job->shield = job_shield(shortage, &decision->standings[index], job);
	for (size_t i = 0; i < members->count; i++) {
		decision->standings[members->indices[i]].head = index;
		decision->standings[members->indices[i]].unit = (uint8_t)unit;
	}
}

/* Born all at once, they are all still growing, and none is more to blame than the others. */
static bool grow_together(const struct shortage *shortage, const struct members *kin)
{
	const struct process_facts *process;
	uint64_t sum_bytes = 0, most_bytes = 0;

	FOR_EACH_MEMBER(process, shortage->snapshot, kin) {
		uint64_t bytes = own_growth_bytes(shortage, process);

		if (bytes < process->freed_bytes / 2)
			continue;
		sum_bytes = plus_u64(sum_bytes, bytes);
		most_bytes = max_u64(most_bytes, bytes);
	}
	return sum_bytes / 2 > plus_u64(most_bytes, NOTABLE_BYTES);
}

/* Kin are a swarm only while their births, and not some of them alone, fill the domain. */
static bool is_swarm(const struct shortage *shortage, const struct members *kin)
{
	const struct process_facts *first = &shortage->snapshot->processes[kin->indices[0]];

	/* Thinning it leaves gaps in its births. */
	if (kin->count >= SWARM_MIN_PROCESSES && first->process_group == shortage->swarm_group &&
	    shortage->swarm_group)
		return true;
	return grow_together(shortage, kin) ||
	       birth_growth_bytes(shortage, kin) >
		       plus_u64(summed_growth_bytes(shortage, kin), NOTABLE_BYTES);
}

static void add_kin(const struct shortage *shortage, struct decision *decision, struct members *kin)
{
	size_t count = kin->count;

	if (is_swarm(shortage, kin)) {
		add_job(shortage, decision, kin, UNIT_SWARM);
		return;
	}
	for (kin->count = 1; count; kin->indices[0] = kin->indices[--count])
		add_job(shortage, decision, kin, UNIT_PROCESS);
}

static bool is_waiting_for_job(const struct snapshot *snapshot, const struct decision *decision,
			       size_t index)
{
	return decision->standings[index].head == NO_INDEX &&
	       !(snapshot->processes[index].flags & PROCESS_DYING);
}

void gather_jobs(const struct shortage *shortage, struct decision *decision)
{
	const struct snapshot *snapshot = shortage->snapshot;
	struct members members;

	decision->job_count = 0;
	for (size_t i = 0; i < snapshot->process_count; i++)
		decision->standings[i].head = NO_INDEX;
	for (size_t first = 0; first < snapshot->process_count; first++) {
		if (!is_waiting_for_job(snapshot, decision, first))
			continue;
		members.count = 1;
		members.indices[0] = (uint16_t)first;
		for (size_t i = first + 1; i < snapshot->process_count; i++)
			if (is_waiting_for_job(snapshot, decision, i) &&
			    share_a_job(shortage, decision, first, i))
				members.indices[members.count++] = (uint16_t)i;
		sort_by_age(snapshot, &members);
		if (decision->standings[first].unit)
			add_job(shortage, decision, &members, decision->standings[first].unit);
		else
			add_kin(shortage, decision, &members);
	}
}
