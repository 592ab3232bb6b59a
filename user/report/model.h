/* SPDX-License-Identifier: BSD-2-Clause */
/* What a report keeps of its input, and what it makes of it. Private to this folder. */
#pragma once

#include "kernel_log/kernel_log.h"
#include "report/log_parser.h"
#include "report/names.h"
#include "report/report.h"

enum mode {
	MODE_UNKNOWN,
	MODE_ABSENT, /* no agent was running */
	MODE_DRY_RUN,
	MODE_ENFORCING,
};

/* One boot of one node. Monotonic times compare only within it. */
struct boot {
	name_id node, boot_id, site;
	bool has_agent;
	bool ends_in_stop;
	uint64_t first_mono_ns, last_mono_ns;
	uint64_t last_time_ns;
};

struct membership {
	name_id node, group;
};

/* Where and when. Times that the input does not give are 0. */
struct place {
	uint32_t boot;
	name_id domain;
	uint64_t mono_ns;
	uint64_t time_ns;
	uint64_t incident;
};

struct victim {
	uint32_t pid;
	name_id comm, cgroup;
};

struct candidate {
	struct job job;
	name_id comm, cgroup;
};

/* A preempt, would_preempt, defer or no_victim record. */
struct decision {
	struct place at;
	enum event event;
	enum policy policy;
	enum job_unit unit;
	struct victim victim;
	name_id site, trigger, reason;
	uint32_t co_runners, loop_count;
	uint32_t runner_up_pids[RECORD_MAX_JOBS - 1];
	uint32_t first_candidate, candidate_count; /* the victim first */
	uint64_t loop, limit_bytes, unreclaimable_bytes, reaction_us;
};

/* A process that the kernel killed. */
struct kill {
	struct place at;
	struct victim victim;
	name_id site;
	enum mode mode;
	bool forced;            /* by SysRq */
	uint32_t file;          /* the number of its kernel log; 0 in an agent's log */
	const char *constraint; /* kernel logs only */
	uint32_t run;           /* an agent numbers its OOM events anew each time it starts */
	uint32_t sequence;
	uint64_t oom_id, limit_bytes, size_bytes, total_vm_bytes;
};

/* A sign of what the agent was doing from then on. */
struct mode_change {
	uint32_t boot;
	enum mode mode;
	uint64_t mono_ns;
	bool is_start;
	uint32_t run;
};

struct drop {
	uint32_t boot;
	uint64_t mono_ns, count;
};

/* A run of warnings about one incident, or a note that a decision or a kill fell here. */
struct warning {
	struct place at;
	uint64_t last_mono_ns, limit_bytes, unreclaimable_bytes;
	bool is_sequel;
};

struct sample_job {
	uint32_t pid;
	name_id comm;
	uint64_t freed_bytes;
};

struct sample {
	struct place at;
	uint64_t written_ns; /* the time of the history that holds it */
	uint64_t limit_bytes, unreclaimable_bytes;
	uint32_t first_job, job_count;
};

enum outcome {
	OUTCOME_KILLED, /* by the agent */
	OUTCOME_ANTICIPATED,
	OUTCOME_MISTERMINATED,
	OUTCOME_PENDING,
	OUTCOME_DEFERRED,
	OUTCOME_NO_VICTIM,
	/* The rest are the kernel events that count as missed. */
	OUTCOME_UNFORESEEN, /* in dry-run */
	OUTCOME_LOST_RACE,
	OUTCOME_UNWATCHED,
	OUTCOME_FORCED,
	OUTCOME_COUNT
};

/* A decision, a kernel OOM event, or the two matched. */
struct incident {
	const struct place *at;
	const struct decision *decision;
	const struct kill *kills; /* the kernel's own choice first */
	size_t kill_count;
	const struct warning *warning;
	enum outcome outcome;
	name_id site, trigger;
	bool same_victim;
	uint32_t co_runners_killed;
	const struct incident *loop_start; /* set throughout a respawn loop */
	uint32_t loop_size;                /* set in its last decision alone */
};

/* A kill from a kernel log, until it is known whether another log has it too. */
struct logged_kill {
	struct kill kill;
	struct kernel_time time;
	name_id host, boot_id, file_name;
	uint32_t boot_number; /* within its file */
};

struct report {
	struct report_options options;
	struct log_parser *parser;
	struct names names;
	struct names boot_keys; /* numbered as `boots`, from 1 */
	struct names membership_keys;
	struct names files_seen;
	name_id triggers[TRIGGER_COUNT];

	uint64_t files, records, skipped_lines, kernel_lines;
	uint64_t first_time_ns, last_time_ns;
	uint64_t last_record_ns; /* of the agents alone */
	size_t warning_budget;
	const char *rejection; /* why the last record was refused */
	char version[32];      /* of the last record refused for it */

	ARRAY(struct boot) boots;
	ARRAY(struct membership) memberships;
	ARRAY(struct decision) decisions;
	ARRAY(struct candidate) candidates;
	ARRAY(struct kill) kills;
	ARRAY(struct logged_kill) logged_kills;
	ARRAY(struct mode_change) mode_changes;
	ARRAY(struct drop) drops;
	ARRAY(struct warning) warnings;
	ARRAY(struct sample) samples;
	ARRAY(struct sample_job) sample_jobs;

	/* From report_finish(), oldest first. */
	ARRAY(struct incident) incidents;
	uint64_t dropped_records;
};

extern const char *const outcome_names[OUTCOME_COUNT];

static inline const char *report_name(const struct report *report, name_id id)
{
	return names_text(&report->names, id);
}

static inline name_id report_node(const struct report *report, const struct place *at)
{
	return report->boots.items[at->boot].node;
}

static inline bool same_series(const struct place *a, const struct place *b)
{
	return a->boot == b->boot && a->domain == b->domain;
}

static inline int order_places(const struct place *a, const struct place *b)
{
	return ORDER(a->boot, b->boot) ?: ORDER(a->domain, b->domain) ?: ORDER(a->mono_ns, b->mono_ns);
}

static inline bool incident_is_preemption(const struct incident *incident)
{
	return incident->outcome <= OUTCOME_PENDING;
}

/* collect.c */
uint32_t collect_boot(struct report *report, const char *node, const char *boot_id);
void collect_time(struct report *report, uint64_t time_ns);

/* warnings.c */
void warnings_add(struct report *report, const struct warning *warning);
void warnings_finish(struct report *report);
const struct warning *warnings_first_before(const struct report *report, const struct place *at);

/* kernel_merge.c: turns logged_kills into kills, less those there already. Sort decisions first. */
void kernel_merge(struct report *report);

/* periods.c: gives each kill the mode and run of the agent at its time. */
void periods_assign(struct report *report);
