/* SPDX-License-Identifier: BSD-2-Clause */
/* The end that the two report targets share: whatever was read, the outputs must be well formed. */
#pragma once

#include <string.h>
#include <yajl/yajl_tree.h>

#include "fuzz.h"
#include "report/report.h"

static inline void write_table(const struct report *report, FILE *out)
{
	report_write_table(report, true, out);
}

static inline void check_output(const struct report *report,
				void (*write)(const struct report *, FILE *))
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	write(report, out);
	fclose(out);
	if (strchr(text, '\033'))
		abort();
	if (write != write_table) {
		yajl_val json = yajl_tree_parse(text, NULL, 0);

		if (!json || strchr(text, '<'))
			abort();
		yajl_tree_free(json);
	}
	free(text);
}

static inline void finish_and_check(struct report *report)
{
	report_finish(report);
	check_output(report, write_table);
	check_output(report, report_write_json);
	check_output(report, report_write_page_data);
	report_free(report);
}
