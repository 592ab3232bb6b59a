/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Statistics and the page, from logs. Add everything, call report_finish() once, then write as
 * often as needed. A report that runs out of memory ends the process.
 */
#pragma once

#include <stdio.h>

#include "base/text.h"
#include "log/record.h"

#define REPORT_DEFAULT_WINDOW_NS (300 * SECOND_NS)

struct report;

struct report_options {
	uint64_t window_ns; /* from a decision to the kernel's kill; 0 for the default */
	bool for_page;      /* keep the rankings and samples that only the page shows */

	/* What-if: either ranks each decision's recorded candidates again. */
	enum policy what_if_policy;
	const struct settings *what_if_settings;

	/* Told of each line that is skipped, as "FILE:LINE: why". May be NULL. */
	void (*notice)(const char *message);
};

struct report *report_new(const struct report_options *options);
void report_free(struct report *report);

/* `path` is a file, a folder or "-". On failure `problem` names the file and the cause. */
int report_read_log(struct report *report, const char *path, struct text *problem);

/* The same for kernel logs, after every agent log. `node`, or NULL, overrides the host's name. */
int report_read_kernel_log(struct report *report, const char *path, const char *node,
			   struct text *problem);

/* One line of the log, without its end. -EINVAL if it is no record, -ENOTSUP for its version. */
int report_add_record(struct report *report, const char *line, size_t length);

/* A domain and its jobs at one moment. Only each job's pid, comm and freed_bytes are used. */
struct report_sample {
	const char *node;
	const char *boot_id;
	uint64_t time_ns; /* since 1970 */
	uint64_t mono_ns;
	const struct record_domain *domain;
	const struct job *jobs;
	size_t job_count;
};

void report_add_sample(struct report *report, const struct report_sample *sample);

/* Whether there were lines, and none of them could be read. */
bool report_found_only_damage(const struct report *report);

void report_finish(struct report *report);

/* These leave write errors in `out`. */
void report_write_table(const struct report *report, bool every_row, FILE *out);
void report_write_json(const struct report *report, FILE *out);

/* The page with its data inside; it makes no request. */
void report_write_page(const struct report *report, FILE *out);

/* The page without data. It fetches "data.json", beside itself, every second. */
void report_write_live_page(FILE *out);
void report_write_page_data(const struct report *report, FILE *out);

/* The page's Content-Security-Policy, which allows its scripts and its style by their hashes. */
extern const char report_page_policy[];
