/* SPDX-License-Identifier: BSD-2-Clause */
/* Builds logs in memory, reports on them, and looks into the JSON. */
#pragma once

#include <math.h>
#include <string.h>
#include <yajl/yajl_tree.h>

#include "report/report.h"

/* Test logs begin at 2026-03-01T12:00:00Z, 1000 s after their boot. */
#define SAMPLE_EPOCH 1772366400
#define SAMPLE_UPTIME_S 1000

struct sample_report {
	struct report_options options;
	const char *node, *boot_id; /* of the records to come */
	FILE *log;
	char log_path[32];
	char notices[4096];
	char problem[2048];
	char *table, *page;
	yajl_val json;
};

extern struct sample_report sample;

int sample_setup(void **state);
int sample_teardown(void **state);
#define SAMPLE_TEST(name) cmocka_unit_test_setup_teardown(name, sample_setup, sample_teardown)

/* Adds a record. `members` may be empty, and uses ' for ". */
void sample_record(double seconds, const char *event, const char *members, ...) PRINTF_LIKE(3);
void sample_start(double seconds, bool dry_run);
void sample_decision(double seconds, const char *event, const char *domain, int pid,
		     int co_runners);
void sample_kill(double seconds, const char *domain, int oom_id, int pid);

/* Reports on the log so far and on the kernel logs with these contents, up to a NULL. */
int sample_run(const char *kernel_log, ...);

/* The same for files; either list may be NULL, or ends with one. */
int sample_run_files(const char *const *logs, const char *const *kernel_logs);

/* Paths are like "by_node|n1|kernel_kills|0|pid". Null is NaN, or NULL. */
double sample_number(const char *path);
const char *sample_string(const char *path);
size_t sample_length(const char *path);

#define assert_figure(path, expected)                                                              \
	assert_int_equal(llround(sample_number(path) * 1000), llround((expected)*1000.0))
#define assert_unknown(path) assert_true(isnan(sample_number(path)))
#define assert_text(path, expected) assert_string_equal(sample_string(path), expected)
#define assert_mentions(text, part) assert_string_equal(strstr(text, part) ? (part) : (text), part)
