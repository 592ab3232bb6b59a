/* SPDX-License-Identifier: BSD-2-Clause */
/* Each distinct string once, known by a small number. A zeroed table is empty; 0 is "". */
#pragma once

#include "report/array.h"

typedef uint32_t name_id;

struct names {
	struct name *by_text;
	ARRAY(struct name *) by_id;
};

/* New strings get 1, 2, 3 and so on. NULL counts as "". */
name_id names_add(struct names *names, const char *text);
name_id names_add_bytes(struct names *names, const void *bytes, size_t length);

const char *names_text(const struct names *names, name_id id);
size_t names_count(const struct names *names); /* with the empty one */
void names_free(struct names *names);
