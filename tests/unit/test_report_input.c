// SPDX-License-Identifier: BSD-2-Clause
/* Log files as they are found: rotated, gzipped, repeated, torn and edited. */
#include <errno.h>
#include <stdlib.h>
#include <zlib.h>

#include "report/lines.h"
#include "report_support.h"
#include "unit.h"

#define ENVELOPE "\"node\":\"n1\",\"boot_id\":\"ab-cd\",\"time\":\"2026-03-01T12:00:06Z\""
#define KILL                                                                                       \
	"{\"v\":1," ENVELOPE ",\"mono_ns\":1006000000000,\"event\":\"kernel_kill\","               \
	"\"oom_id\":1,\"domain\":\"/slot\",\"victim\":{\"pid\":7,\"comm\":\"hog\"}}"

static void write_gzip(const char *path, const char *text)
{
	gzFile file = gzopen(path, "w");

	gzputs(file, text);
	assert_int_equal(gzclose(file), Z_OK);
}

static void reads_folders_gzip_and_repeats(void **state)
{
	char folder[] = "/tmp/oomward-test-XXXXXX";
	char first[64], second[64];

	(void)state;
	assert_non_null(mkdtemp(folder));
	snprintf(first, sizeof(first), "%s/log.1.gz", folder);
	snprintf(second, sizeof(second), "%s/copy.gz", folder);
	write_gzip(first, KILL "\n");
	write_gzip(second, KILL "\n");
	for (int i = 0; i < 2; i++) {
		sample_decision(5, "would_preempt", "/slot", 7, 2);
		sample_record(7, "dropped", "'count':3");
	}
	sample_run_files((const char *[]){ folder, first, sample.log_path, sample.log_path, NULL },
			 NULL);
	assert_figure("input|files", 3);
	assert_figure("input|dropped_records", 3);
	assert_figure("preemptions", 1);
	assert_figure("anticipated", 1);
	assert_int_equal(sample_length("kernel_kills"), 1);
	assert_string_equal(sample.notices, "");

	assert_int_equal(truncate(first, 60), 0);
	assert_int_equal(sample_run_files((const char *[]){ folder, NULL }, NULL), 0);
	assert_mentions(sample.notices,
			"log.1.gz:1: skipped: the gzip data is damaged or cut short");
	assert_figure("kernel_events", 1);
	assert_int_equal(unlink(first) || unlink(second) || rmdir(folder), 0);
}

static void names_bad_lines_and_carries_on(void **state)
{
	(void)state;
	fputs("{\"v\":1,\"node\":\"n\n"
	      "Mar  1 12:00:00 n1 logrotate: hello\n"
	      "{\"level\":\"info\"}\n"
	      "{\"v\":1," ENVELOPE ",\"event\":\"stop\"}\n"
	      "{\"v\":1} \"open\n"
	      "{\"v\":1}{\"v\":1}\n" KILL "\n{\"v\":1,",
	      sample.log);
	assert_int_equal(sample_run(NULL), 0);
	assert_mentions(sample.notices, ":1: skipped: torn or broken JSON");
	assert_mentions(sample.notices, ":2: skipped: not a JSON object");
	assert_mentions(sample.notices, ":3: skipped: not an oomward record");
	assert_mentions(sample.notices, ":4: skipped: a record without a number in \"mono_ns\"");
	assert_mentions(sample.notices, ":8: skipped: torn");
	assert_figure("input|skipped_lines", 7);
	assert_figure("kernel_events", 1);
}

static void reads_a_file_that_was_edited(void **state)
{
	static const char text[] =
		"\xef\xbb\xbf  " KILL " \r\n\r\n\0\0\0"
		"{ \"v\" : 1.0 , \"future\" : [ { \"node\" : 5 } ] , \"site\" : null , "
		"\"node\":\"n\\u0031\",\"boot_id\":\"ab-cd\",\"mono_ns\":1.005e12,"
		"\"time\":\"2026-03-01t13:00:05+01:00\",\"event\":\"would_preempt\","
		"\"domain\":\"\\/slot\",\"victim\":{\"pid\":7,\"workload\":{\"pid\":8}}}";

	(void)state;
	fwrite(text, 1, sizeof(text) - 1, sample.log);
	sample_run(NULL);
	assert_string_equal(sample.notices, "");
	assert_figure("victim_agreement", 1);
	assert_text("input|from", "2026-03-01T12:00:05.000000Z");
}

static void reads_lines_that_end_in_carriage_returns(void **state)
{
	(void)state;
	fputs("{\r" KILL "\r[" KILL "]\r", sample.log);
	sample_run(NULL);
	assert_figure("kernel_events", 1);
	assert_mentions(sample.notices, ":1: skipped: indented JSON");
	assert_mentions(sample.notices, ":3: skipped: a JSON list");
}

static void opens_the_stored_version_1_log(void **state)
{
	(void)state;
	assert_int_equal(
		sample_run_files((const char *[]){ "tests/samples/log-v1.jsonl", NULL }, NULL), 0);
	assert_string_equal(sample.notices, "");
	assert_figure("by_site|north|anticipated", 1);
	assert_figure("lead_ms|from_decision|p50", 1000);
	assert_figure("lead_ms|from_warning|p50", 5000);
	assert_text("kernel_kills|0|workload|job", "42");
}

static void refuses_a_future_version_by_name(void **state)
{
	(void)state;
	fputs(KILL "\n{\"v\":2,\"all\":\"new\"}\n", sample.log);
	assert_int_equal(sample_run(NULL), -ENOTSUP);
	assert_mentions(sample.problem, "line 2 is in log version 2");
}

static void skips_a_line_past_the_limit(void **state)
{
	(void)state;
	fprintf(sample.log, "{\"v\":1,\"pad\":\"%*s\"}\n" KILL "\n", (int)(3 * LINE_MAX_BYTES), "");
	sample_run(NULL);
	assert_mentions(sample.notices, ":1: skipped: longer than the limit of 1 MiB");
	assert_figure("kernel_events", 1);
}

static void says_why_a_file_cannot_be_read(void **state)
{
	(void)state;
	assert_int_equal(sample_run_files((const char *[]){ "/dev/zero", NULL }, NULL), -EFBIG);
	assert_int_equal(sample_run_files((const char *[]){ "no/such", NULL }, NULL), -ENOENT);
	assert_string_equal(sample.problem, "no/such: No such file or directory");
	fputs("\x28\xb5\x2f\xfd", sample.log);
	assert_int_equal(sample_run(NULL), -EINVAL);
	assert_mentions(sample.problem, "zstdcat");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SAMPLE_TEST(reads_folders_gzip_and_repeats),
		SAMPLE_TEST(names_bad_lines_and_carries_on),
		SAMPLE_TEST(reads_a_file_that_was_edited),
		SAMPLE_TEST(reads_lines_that_end_in_carriage_returns),
		SAMPLE_TEST(opens_the_stored_version_1_log),
		SAMPLE_TEST(refuses_a_future_version_by_name),
		SAMPLE_TEST(skips_a_line_past_the_limit),
		SAMPLE_TEST(says_why_a_file_cannot_be_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
