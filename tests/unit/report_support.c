// SPDX-License-Identifier: BSD-2-Clause
#include "report_support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "schema/names.h"
#include "unit.h"

struct sample_report sample;

static void keep_notice(const char *message)
{
	size_t used = strlen(sample.notices);

	snprintf(sample.notices + used, sizeof(sample.notices) - used, "%s\n", message);
}

static FILE *file_in_memory(char path[static 32])
{
	int fd = memfd_create("sample", 0);

	snprintf(path, 32, "/proc/self/fd/%d", fd);
	return fdopen(fd, "w");
}

static void forget_outputs(void)
{
	yajl_tree_free(sample.json);
	free(sample.table);
	free(sample.page);
	sample.json = NULL;
	sample.table = sample.page = NULL;
}

int sample_setup(void **state)
{
	(void)state;
	setenv("TZ", "UTC", 1);
	sample = (struct sample_report){ .options.notice = keep_notice,
					 .node = "n1",
					 .boot_id = "ab-cd" };
	sample.log = file_in_memory(sample.log_path);
	return 0;
}

int sample_teardown(void **state)
{
	(void)state;
	forget_outputs();
	return fclose(sample.log);
}

void sample_record(double seconds, const char *event, const char *members, ...)
{
	uint64_t ns = (uint64_t)llround(seconds * 1e9);
	char filled[4096];
	va_list arguments;

	va_start(arguments, members);
	vsnprintf(filled, sizeof(filled), members, arguments);
	va_end(arguments);
	for (char *quote = filled; (quote = strchr(quote, '\''));)
		*quote = '"';
	fprintf(sample.log,
		"{%s%s\"event\": \"%s\", \"mono_ns\": %llu, \"boot_id\": \"%s\", \"node\": \"%s\", "
		"\"time\": \"%s\", \"v\": 1}\n",
		filled, *filled ? ", " : "", event, ns + SAMPLE_UPTIME_S * SECOND_NS,
		sample.boot_id, sample.node, TIME_TEXT(ns + SAMPLE_EPOCH * SECOND_NS));
}

void sample_start(double seconds, bool dry_run)
{
	sample_record(seconds, "start", "'dry_run':%s,'degraded':[]", dry_run ? "true" : "false");
}

void sample_decision(double seconds, const char *event, const char *domain, int pid, int co_runners)
{
	sample_record(seconds, event,
		      "'incident':%d,'domain':'%s','trigger':'wall','co_runners':%d,"
		      "'victim':{'pid':%d,'comm':'hog','cgroup':'/slot/%d'}",
		      pid, domain, co_runners, pid, pid);
}

void sample_kill(double seconds, const char *domain, int oom_id, int pid)
{
	sample_record(
		seconds, "kernel_kill",
		"'oom_id':%d,'domain':'%s','victim':{'pid':%d,'comm':'hog','cgroup':'/slot/%d'}",
		oom_id, domain, pid, pid);
}

static void keep_outputs(const struct report *report)
{
	char *json;
	size_t size;
	FILE *out = open_memstream(&json, &size);

	report_write_json(report, out);
	fclose(out);
	sample.json = yajl_tree_parse(json, NULL, 0);
	free(json);
	assert_non_null(sample.json);
	out = open_memstream(&sample.table, &size);
	report_write_table(report, false, out);
	fclose(out);
	out = open_memstream(&sample.page, &size);
	report_write_page_data(report, out);
	fclose(out);
}

int sample_run_files(const char *const *logs, const char *const *kernel_logs)
{
	struct text problem = text_in(sample.problem, sizeof(sample.problem));
	struct report *report = report_new(&sample.options);
	int error = 0;

	forget_outputs();
	fflush(sample.log);
	for (; !error && logs && *logs; logs++)
		error = report_read_log(report, *logs, &problem);
	for (; !error && kernel_logs && *kernel_logs; kernel_logs++)
		error = report_read_kernel_log(report, *kernel_logs, NULL, &problem);
	if (!error) {
		report_finish(report);
		keep_outputs(report);
	}
	report_free(report);
	return error;
}

int sample_run(const char *kernel_log, ...)
{
	const char *list[5] = { 0 };
	char paths[4][32];
	FILE *files[4];
	size_t count = 0;
	va_list more;
	int error;

	va_start(more, kernel_log);
	for (; kernel_log; kernel_log = va_arg(more, const char *), count++) {
		files[count] = file_in_memory(paths[count]);
		fputs(kernel_log, files[count]);
		fflush(files[count]);
		list[count] = paths[count];
	}
	va_end(more);
	error = sample_run_files((const char *[]){ sample.log_path, NULL }, list);
	while (count)
		fclose(files[--count]);
	return error;
}

static yajl_val find(const char *path)
{
	yajl_val value = sample.json;
	char copy[256];
	char *rest = copy;

	snprintf(copy, sizeof(copy), "%s", path);
	for (const char *step; value && (step = strsep(&rest, "|"));) {
		size_t index = strtoul(step, NULL, 10);

		if (YAJL_IS_ARRAY(value))
			value = index < value->u.array.len ? value->u.array.values[index] : NULL;
		else
			value = yajl_tree_get(value, (const char *[]){ step, NULL }, yajl_t_any);
	}
	if (!value) {
		fail_msg("the report has no %s", path);
		abort();
	}
	return value;
}

double sample_number(const char *path)
{
	yajl_val value = find(path);

	assert_true(YAJL_IS_NULL(value) || YAJL_IS_NUMBER(value));
	return YAJL_IS_NULL(value) ? NAN : YAJL_GET_DOUBLE(value);
}

const char *sample_string(const char *path)
{
	yajl_val value = find(path);

	return YAJL_GET_STRING(value);
}

size_t sample_length(const char *path)
{
	yajl_val value = find(path);

	return YAJL_IS_ARRAY(value) ? value->u.array.len : value->u.object.len;
}
