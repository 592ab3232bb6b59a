// SPDX-License-Identifier: BSD-2-Clause
#include "agent/assess.h"

#include "action/reaper.h"
#include "agent/matcher.h"
#include "policy/workload.h"
#include "snapshot/survey.h"

/* Swap slots that the CPUs have cached still count as free. */
#define SWAP_SLACK_BYTES (4 * MIB)
#define SWARM_REMEMBERED_NS (10 * SECOND_NS)

struct assessment assessment;
static struct clues clues;

static void ignore(struct cgroup_handle handle, uint64_t until_ns)
{
	struct domain *known = domain_find(handle.id);

	if (known)
		domain_forget(known);
	domain_tell_hooks(
		&(struct domain){ .handle = handle,
				  .stand_aside_until_ns = until_ns == NEVER_NS ? NEVER_NS : 0,
				  .quiet_until_ns = until_ns });
}

static bool has_no_limit(void)
{
	return gauge_ceiling_bytes(&assessment.gauge) == UNLIMITED_BYTES &&
	       assessment.declared.limit_bytes == UNLIMITED_BYTES &&
	       workload_kind(assessment.path) != WORKLOAD_CONDOR_SLOT;
}

static void begin(struct domain *domain, uint64_t machine_bytes)
{
	assessment.domain = domain;
	assessment.machine_bytes = machine_bytes;
	assessment.facts = (struct record_domain){
		.path = assessment.path,
		.id = domain->handle.id,
		.limit_bytes = gauge_ceiling_bytes(&assessment.gauge),
		.usage_bytes = assessment.gauge.usage_bytes,
		.unreclaimable_bytes = gauge_unreclaimable_bytes(&assessment.gauge),
		.stall_ms = (uint32_t)(domain->stall.stalled_ns / MILLISECOND_NS),
	};
	assessment.shortage = (struct shortage){
		.snapshot = assessment.snapshot,
		.clues = &clues,
		.settings = agent.settings,
		.agent_pid = agent.pid,
		.swarm_group = assessment.now_ns < domain->swarm_thinned_ns + SWARM_REMEMBERED_NS
				       ? domain->swarm_group
				       : 0,
		.has_declared_limit = assessment.declared.limit_bytes != UNLIMITED_BYTES,
	};
}

bool assess_domain(struct cgroup_handle handle)
{
	const struct snapshot *snapshot = assessment.snapshot = &agent.kernel.desk->snapshot;
	const struct domain *known = domain_find(handle.id);
	struct declared_context context = declared_context_now();

	agent.kernel.controls->swap_has_room = context.swap_free_bytes >= SWAP_SLACK_BYTES;
	if (survey_gauge(&agent.kernel, handle)) {
		ignore(handle, 0);
		return false;
	}
	assessment.now_ns = snapshot->mono_ns;
	assessment.gauge = snapshot->gauge;
	snapshot_path(snapshot, snapshot->domain_index, assessment.path);
	if (!declared_guards(agent.settings, assessment.path)) {
		ignore(handle, NEVER_NS);
		return false;
	}
	context.cpu_count = known ? known->cpu_count : 1;
	assessment.declared =
		declared_on_domain(agent.settings, assessment.path, &assessment.gauge, &context);
	if (has_no_limit()) {
		ignore(handle, assessment.now_ns + SECOND_NS / 2);
		return false;
	}
	if (known && known->enforces_job_limit && known->job_limit_bytes)
		assessment.declared = declared_with_limit(assessment.declared, &assessment.gauge,
							  known->job_limit_bytes);
	begin(domain_get(handle), context.machine_bytes);
	return true;
}

bool assess_against(struct declared limit)
{
	assessment.facts.limit_bytes = limit.limit_bytes;
	assessment.facts.unreclaimable_bytes = limit.used_bytes;
	return limit.used_bytes >= limit.limit_bytes;
}

void assess_snapshot(uint64_t patience_ns)
{
	struct snapshot *snapshot = &agent.kernel.desk->snapshot;

	/* A large victim takes more than a second to release, and is not stuck for that. */
	for (size_t i = 0; i < snapshot->process_count; i++)
		if (snapshot->processes[i].flags & PROCESS_STUCK &&
		    reaper_is_freeing(snapshot->processes[i].pid))
			snapshot->processes[i].flags &= (uint16_t)~PROCESS_STUCK;
	assessment.shortage.limit_bytes =
		min_u64(assessment.facts.limit_bytes, assessment.machine_bytes);
	matcher_fill(snapshot, &clues, patience_ns);
	policy_decide(&assessment.shortage, &assessment.decision);
}

static void survey(uint32_t extra_pid)
{
	survey_notable(&agent.kernel,
		       min_u64(assessment.facts.limit_bytes, assessment.machine_bytes), extra_pid);
}

void assess_jobs(void)
{
	survey(0);
	assess_snapshot(0);
}

void assess_victim(enum trigger trigger, uint32_t extra_pid)
{
	assessment.shortage.trigger = trigger;
	/* The culprit is slowed by the stall too, so it is judged as it was before. */
	assessment.shortage.began_ns = assessment.domain->stall.began_ns;
	survey(extra_pid);
	assess_snapshot(CLUE_PATIENCE_NS);
	if (!assessment.decision.wants_every_process)
		return;
	survey_rest(&agent.kernel);
	assess_snapshot(CLUE_PATIENCE_NS);
}

const struct process_facts *assess_process(uint32_t pid, struct domain *domain)
{
	const struct snapshot *snapshot = assessment.snapshot = &agent.kernel.desk->snapshot;
	const struct process_facts *process = NULL;

	if (!survey_open(&agent.kernel, MACHINE_HANDLE))
		process = survey_process(&agent.kernel, pid);
	if (!process || process->flags & PROCESS_DYING ||
	    !declared_guards(agent.settings,
			     snapshot_path(snapshot, process->cgroup_index, assessment.path)))
		return NULL;
	domain->handle = snapshot->cgroups[process->cgroup_index].handle;
	assessment.now_ns = snapshot->mono_ns;
	assessment.gauge = (struct gauge){ .limit_bytes = process->freed_bytes,
					   .high_bytes = UNLIMITED_BYTES,
					   .usage_bytes = process->freed_bytes };
	assessment.declared = (struct declared){ .limit_bytes = UNLIMITED_BYTES };
	begin(domain, declared_context_now().machine_bytes);
	assessment.shortage.trigger = TRIGGER_LIMIT;
	assess_snapshot(CLUE_PATIENCE_NS);
	return process;
}

const struct process_facts *assess_head(const struct job *job)
{
	return &assessment.snapshot->processes[job->process_index];
}

const struct job *assess_job_of(const struct process_facts *process)
{
	const struct decision *decision = &assessment.decision;
	size_t head = decision->standings[process - assessment.snapshot->processes].head;

	for (size_t i = 0; i < decision->job_count; i++)
		if (decision->jobs[i].process_index == head)
			return &decision->jobs[i];
	return NULL;
}

struct effects assess_effects(const struct job *job)
{
	return policy_job_effects(agent.settings, &assessment.decision, job);
}
