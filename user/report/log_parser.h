/* SPDX-License-Identifier: BSD-2-Clause */
/* One line of the agent's log as a structure. What a line lacks is zero or NULL. */
#pragma once

#include "report/array.h"

#define LOG_MAX_CANDIDATES 64 /* further runners-up are ignored */

struct parsed_job {
	const char *comm, *cgroup, *unit, *shield, *priority;
	uint64_t pid, uid, processes, dependants, faults_per_s;
	uint64_t freed_bytes, growth_bytes, kernel_size_bytes, share_bytes, age_ms, cpu_ms;
	double oom_score_adj, badness;
};

struct parsed_sample {
	uint64_t mono_ns, unreclaimable_bytes;
	size_t first_job; /* in sample_jobs; they end where the next sample's begin */
};

struct parsed_fields {
	const char *v, *time, *node, *boot_id, *site, *event;
	const char *domain, *trigger, *policy, *reason;
	const char *mono_ns, *dry_run;
	const char *incident, *oom_id, *loop; /* numbers in our logs, but any text will do */
	uint64_t limit_bytes, unreclaimable_bytes, reaction_us, co_runners, loop_count, count;
};

/* Strings last until the next line is parsed. */
struct parsed_record {
	struct parsed_fields fields;
	struct parsed_job victim; /* or the suspect */
	ARRAY(struct parsed_job) runners_up;
	ARRAY(const char *) groups;
	ARRAY(struct parsed_sample) samples;
	ARRAY(struct parsed_job) sample_jobs;
};

struct log_parser;

struct log_parser *log_parser_new(void);
void log_parser_free(struct log_parser *parser);

/* NULL unless the line is one whole JSON object. */
const struct parsed_record *log_parser_parse(struct log_parser *parser, const char *line,
					     size_t length);

/* A JSON number that is not negative, cut to an integer. */
bool log_parse_number(const char *text, uint64_t *value);
