/* SPDX-License-Identifier: BSD-2-Clause */
/* Aligned columns for a terminal. A zeroed table is empty. Private to this folder. */
#pragma once

#include <stdio.h>

#include "report/array.h"

#define TABLE_MAX_COLUMNS 12

struct table {
	const char *alignment; /* 'l' or 'r' for each column */
	ARRAY(char *) cells;   /* row by row */
};

void table_addf(struct table *table, const char *format, ...) PRINTF_LIKE(2);

/* One cell for each part between '|'. */
void table_add_headings(struct table *table, const char *headings);

/* Escaped, and shortened in the middle if it is long. */
void table_add_name(struct table *table, const char *name);

/* Also frees the cells. */
void table_print(struct table *table, FILE *out);
