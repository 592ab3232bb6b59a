// SPDX-License-Identifier: BSD-2-Clause
#include "agent/members.h"

#include <signal.h>

#include "action/signal.h"
#include "snapshot/survey.h"

/* Each pass catches what was forked during the one before, or had no room on the desk. */
#define MAX_PASSES 64

static uint64_t send(const struct process_facts *process, int signal, uint64_t first_ns)
{
	if (signal_process(&agent.kernel, process, signal, assessment.snapshot->holds_caller))
		return first_ns;
	return first_ns ?: clock_mono_ns();
}

uint64_t members_signal_head(const struct job *job, int signal)
{
	return send(assess_head(job), signal, 0);
}

/* A swarm is only thinned: a build goes on, or fails, by itself. */
static uint64_t thin_swarm(const struct job *job, int signal)
{
	const struct snapshot *snapshot = assessment.snapshot;
	struct standing *standings = assessment.decision.standings;
	uint64_t first_ns = 0, freed_bytes = 0;

	assessment.domain->swarm_group = assess_head(job)->process_group;
	assessment.domain->swarm_thinned_ns = assessment.now_ns;
	while (freed_bytes < policy_worth_bytes(assessment.shortage.limit_bytes)) {
		const struct process_facts *largest = NULL;

		for (size_t i = 0; i < snapshot->process_count; i++)
			if (standings[i].head == job->process_index &&
			    (!largest || snapshot->processes[i].freed_bytes > largest->freed_bytes))
				largest = &snapshot->processes[i];
		if (!largest)
			break;
		first_ns = send(largest, signal, first_ns);
		freed_bytes += largest->freed_bytes;
		standings[largest - snapshot->processes].head = NO_INDEX;
	}
	return first_ns;
}

struct roll {
	struct cgroup_handle domain;
	struct membership membership;
	uint32_t signalled_pid;
};

static struct roll roll_of(const struct job *job)
{
	const struct snapshot *snapshot = assessment.snapshot;
	size_t root = assessment.decision.standings[job->process_index].root;
	struct roll roll = { .domain = snapshot_domain(snapshot)->handle };

	if (job->unit == UNIT_CGROUP)
		roll.membership.cgroup_address = snapshot->cgroups[root].handle.address;
	else if (job->unit == UNIT_TREE)
		roll.membership.tree_root = snapshot->processes[root].pid;
	else
		roll.membership.process_group = assess_head(job)->process_group;
	return roll;
}

/* Returns how many it found. Whoever may never be killed is no member. */
static size_t signal_listed(const struct roll *roll, int signal, uint64_t *first_ns)
{
	const struct snapshot *snapshot = assessment.snapshot;
	size_t count = 0;

	if (survey_open(&agent.kernel, roll->domain))
		return 0;
	survey_members(&agent.kernel, &roll->membership);
	if (!snapshot->process_count)
		return 0;
	assess_snapshot(CLUE_PATIENCE_NS);
	for (size_t i = 0; i < snapshot->process_count; i++) {
		if (shield_tier(assessment.decision.standings[i].shield) == TIER_NEVER ||
		    snapshot->processes[i].pid == roll->signalled_pid)
			continue;
		*first_ns = send(&snapshot->processes[i], signal, *first_ns);
		count++;
	}
	return count;
}

uint64_t members_signal(const struct job *job, int signal)
{
	uint64_t first_ns = 0;
	struct roll roll;

	if (job->unit == UNIT_PROCESS)
		return members_signal_head(job, signal);
	if (job->unit == UNIT_SWARM)
		return thin_swarm(job, signal);
	roll = roll_of(job);
	/* Listing takes a while, so the largest goes first; but a tree would lose its orphans. */
	if (job->unit != UNIT_TREE) {
		first_ns = members_signal_head(job, signal);
		roll.signalled_pid = job->pid;
	}
	for (int pass = 0; pass < (signal == SIGKILL ? MAX_PASSES : 1); pass++)
		if (!signal_listed(&roll, signal, &first_ns))
			break;
	return first_ns;
}
