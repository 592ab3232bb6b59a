/* SPDX-License-Identifier: BSD-2-Clause */
/* The one domain that the agent is looking at: its gauge first, and its ranked jobs if need be. */
#pragma once

#include "agent/domain.h"
#include "policy/declared.h"
#include "policy/policy.h"

struct assessment {
	struct domain *domain;
	char path[CGROUP_PATH_BYTES];
	const struct snapshot *snapshot;
	struct gauge gauge;
	uint64_t now_ns;
	uint64_t machine_bytes;
	struct declared declared;
	struct record_domain facts; /* against the limit in question */
	struct shortage shortage;
	struct decision decision;
};

extern struct assessment assessment;

/* Measures the domain. Returns false if it is gone, not guarded, or has no limit of any kind. */
bool assess_domain(struct cgroup_handle handle);

/* Makes that limit the one in question, and returns whether it is passed. */
bool assess_against(struct declared limit);

/* A quick ranking, for people to read. */
void assess_jobs(void);

/* A ranking to act on. It takes `extra_pid` whatever its size. */
void assess_victim(enum trigger trigger, uint32_t extra_pid);

/*
 * Ranks just that process, as a domain of its own that goes by its cgroup's name. Returns it, or
 * NULL if it is gone or not guarded.
 */
const struct process_facts *assess_process(uint32_t pid, struct domain *domain);

/* Ranks the processes that the snapshot now holds. */
void assess_snapshot(uint64_t patience_ns);

const struct process_facts *assess_head(const struct job *job);
const struct job *assess_job_of(const struct process_facts *process);
struct effects assess_effects(const struct job *job);

/* The longest that a kill waits for /proc or an attribute. */
#define CLUE_PATIENCE_NS (50 * MILLISECOND_NS)
