/* SPDX-License-Identifier: BSD-2-Clause */
/* A snapshot built by hand, and what the policy makes of it. */
#pragma once

#include "policy/policy.h"

#define STAGE_NOW_NS (100000 * SECOND_NS)
#define STAGE_AGENT_PID 2

struct stage {
	struct snapshot snapshot;
	struct clues clues;
	struct decision decision;
	uint32_t swarm_group;
};

extern struct stage stage;

/* Empties the stage. The domain, "/" for the machine, is full. */
void stage_begin(const char *domain, uint64_t limit_bytes);

/* Adds the cgroup and its ancestors if they are new. */
struct cgroup_facts *stage_cgroup(const char *path);

/* An hour old, flat, and alone in its process group. Pids count up from 100. */
struct process_facts *stage_process(const char *comm, const char *cgroup, uint64_t bytes);

/* Has it take `bytes` evenly, over `over_ns` that ended `ago_ns` ago, as the hooks would see it. */
struct process_facts *stage_grow(struct process_facts *process, uint64_t bytes, uint64_t over_ns,
				 uint64_t ago_ns);

void stage_adopt(struct process_facts *parent, struct process_facts *child);

/* At the wall. `configuration` is the text of a file. */
const struct decision *stage_decide(const char *configuration);
const struct decision *stage_decide_with(const struct settings *settings);
