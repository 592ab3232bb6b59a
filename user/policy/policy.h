/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * From a snapshot and the settings to a decision. It is a pure function: the agent, dry-run,
 * `status`, `top`, `explain` and the tests all call this one.
 */
#pragma once

#include "log/record.h"
#include "policy/rank.h"
#include "snapshot/clues.h"
#include "snapshot/snapshot.h"

struct shortage {
	const struct snapshot *snapshot;
	const struct clues *clues;
	const struct settings *settings;
	enum trigger trigger;
	uint64_t limit_bytes; /* the kernel's, or a declared one */
	uint64_t began_ns;    /* growth is judged as of then; 0 for the snapshot's own time */
	uint32_t agent_pid;
	uint32_t swarm_group; /* a process group that was lately thinned as a swarm, or 0 */
	bool has_declared_limit;
};

/* What the policy has made of one process. */
struct standing {
	uint64_t rules;
	uint16_t head;  /* the process that stands for its job: job.process_index */
	uint16_t root;  /* what its job is named by: a cgroup, or a process, by index */
	uint8_t unit;   /* enum job_unit */
	uint8_t shield; /* enum shield */
};

enum verdict {
	VERDICT_KILL,  /* jobs[0] */
	VERDICT_WAIT,  /* `dying` is about to give memory back */
	VERDICT_DEFER, /* jobs[0], but there is nobody to save */
	VERDICT_NO_VICTIM,
};

struct decision {
	enum verdict verdict;
	const char *reason; /* for no victim: what holds the memory */
	const struct process_facts *dying;
	bool wants_every_process; /* small processes could change it: survey them and ask again */
	uint32_t co_runners;
	struct rank_context context;
	size_t job_count;
	struct job jobs[SNAPSHOT_MAX_PROCESSES]; /* in kill order */
	struct standing standings[SNAPSHOT_MAX_PROCESSES];
};

void policy_decide(const struct shortage *shortage, struct decision *decision);

/* The least that a kill must free to be worth making. */
uint64_t policy_worth_bytes(uint64_t limit_bytes);

/* What all jobs but one hold, or have lately put in tmpfs. */
uint64_t policy_held_bytes(const struct decision *decision, const struct job *except);

/* What the rules set for the job's largest process. */
struct effects policy_job_effects(const struct settings *settings, const struct decision *decision,
				  const struct job *job);

/* Whether a job is kept waiting for its own pages, by this domain and not by a limit inside it. */
const struct process_facts *policy_stalled_process(const struct shortage *shortage,
						   const struct decision *decision);
