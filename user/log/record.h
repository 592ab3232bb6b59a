/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What the agent tells the outside. Pointers last only for the call that takes the record.
 * Fields carry the names they have in the log; one that does not fit the event is zero.
 */
#pragma once

#include "policy/job.h"

#define RECORD_MAX_JOBS 8

enum event {
	EVENT_START,
	EVENT_STOP,
	EVENT_RELOAD,   /* with `reason` if it failed */
	EVENT_DEGRADED, /* the list has changed since the start */
	EVENT_WARN,
	EVENT_RELIEVE,
	EVENT_PREEMPT,
	EVENT_WOULD_PREEMPT,
	EVENT_ESCALATE, /* SIGKILL after the SIGTERM of an earlier preempt; no new decision */
	EVENT_DEFER,
	EVENT_NO_VICTIM,
	EVENT_KERNEL_KILL,
	EVENT_COUNT
};

enum trigger {
	TRIGGER_NONE,
	TRIGGER_WALL,
	TRIGGER_STALL,
	TRIGGER_LIMIT,
	TRIGGER_COUNT
};

/* Bits of `degraded`. */
enum degradation {
	DEGRADED_FENTRY,
	DEGRADED_PSI,
	DEGRADED_HOLD,
	DEGRADED_MEMCG,
	DEGRADED_REALTIME,
	DEGRADED_MLOCK,
	DEGRADED_OOM_EXEMPTION,
	DEGRADED_TASK_TABLE,
	DEGRADED_RECORDER,
	DEGRADED_COUNT
};

struct record_domain {
	const char *path; /* the log's `domain`; "/" is the machine */
	uint64_t id;      /* the cgroup's inode number */
	uint64_t limit_bytes;
	uint64_t usage_bytes; /* with page cache */
	uint64_t unreclaimable_bytes;
	uint64_t time_left_ms; /* forecast; 0 if it is not filling */
	uint32_t stall_ms;
};

struct record_job {
	const struct job *job;
	const char *cgroup;
};

struct record {
	enum event event;
	uint64_t mono_ns;
	bool dry_run;
	uint32_t degraded;

	uint64_t incident;
	struct record_domain domain;
	enum trigger trigger;
	enum policy policy;
	const char *reason; /* one word, such as "tmpfs", "protected", "throttled" */
	int signal;         /* sent, or that would have been */
	uint64_t reaction_us;
	uint32_t co_runners;
	uint64_t loop;       /* the first incident of a respawn loop */
	uint32_t loop_count; /* 2 or more within one */
	uint64_t oom_id;

	/* The log's `victim` (for warn and relieve: `suspect`), and `runners_up` in kill order. */
	struct record_job victim;
	size_t runner_up_count;
	struct record_job runners_up[RECORD_MAX_JOBS - 1];
};

static inline bool record_is_preemption(const struct record *record)
{
	return record->event == EVENT_PREEMPT || record->event == EVENT_WOULD_PREEMPT;
}

/* A gentle step has a suspect, not a victim. */
static inline bool record_is_gentle(const struct record *record)
{
	return record->event == EVENT_WARN || record->event == EVENT_RELIEVE;
}

/* Totals from the BPF programs since the agent started. */
struct hook_totals {
	uint64_t holds;
	uint64_t held_ns;
	uint64_t hold_timeouts;
	uint64_t lost_events;
};
