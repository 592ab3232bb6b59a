/* SPDX-License-Identifier: BSD-2-Clause */
/* What is ranked and killed as one. The log stores these facts under the same names. */
#pragma once

#include "settings/settings.h"

#define COMM_BYTES 16

/* A job is chosen only if no job of an earlier tier is a candidate. */
enum tier {
	TIER_NORMAL,
	TIER_LAST_RESORT,
	TIER_NEVER,
	TIER_COUNT
};

/* Why a job is not in the normal tier. */
enum shield {
	SHIELD_NONE,
	SHIELD_INIT,
	SHIELD_AGENT,
	SHIELD_SUPERVISOR,
	SHIELD_UNKILLABLE, /* oom_score_adj -1000 */
	SHIELD_OMIT,       /* user.oomd_omit */
	SHIELD_AVOID,      /* user.oomd_avoid */
	SHIELD_GUARANTEED, /* oom_score_adj -900 or below */
	SHIELD_RESERVED,   /* within memory.min or memory.low */
	SHIELD_RULE_LAST,
	SHIELD_RULE_ALWAYS,
	SHIELD_UNLISTED, /* some rule says `only`, and none of those matches */
	SHIELD_TOO_SMALL,
	SHIELD_COUNT
};

struct job {
	/* The job's largest process. */
	uint32_t pid;
	uint32_t uid;
	char comm[COMM_BYTES];
	int32_t oom_score_adj;

	/* Where it stands in the snapshot that it was built from; not stored. */
	uint16_t process_index;
	uint16_t cgroup_index;

	enum job_unit unit;
	enum shield shield;
	enum priority priority;
	uint32_t processes;
	uint32_t dependants; /* children outside the job */
	uint32_t faults_per_s;
	uint64_t freed_bytes;       /* what killing it would give back */
	uint64_t growth_bytes;      /* what it took lately, forgotten once it stops */
	uint64_t kernel_size_bytes; /* RSS, swap and page tables of the largest process */
	uint64_t share_bytes;       /* 0 unless a rule gives one */
	uint64_t age_ms;
	uint64_t cpu_ms;
	double badness;
};

extern const char *const shield_names[SHIELD_COUNT];
extern const char *const tier_names[TIER_COUNT];

enum tier shield_tier(enum shield shield);
