// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>

#include <web_page.h>

#include "report/report.h"

#define DATA_MARK "@DATA@"

const char report_page_policy[] = WEB_PAGE_POLICY;

static void write_page(const struct report *report, FILE *out)
{
	const char *mark = strstr(web_page, DATA_MARK);

	fwrite(web_page, 1, (size_t)(mark - web_page), out);
	if (report)
		report_write_page_data(report, out);
	else
		fputs("null", out);
	fputs(mark + strlen(DATA_MARK), out);
}

void report_write_page(const struct report *report, FILE *out)
{
	write_page(report, out);
}

void report_write_live_page(FILE *out)
{
	write_page(NULL, out);
}
