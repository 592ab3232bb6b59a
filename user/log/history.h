/* SPDX-License-Identifier: BSD-2-Clause */
/* The samples that led up to an incident, copied from the recorder into a line of the log. */
#pragma once

#include "base/text.h"
#include "recorder/layout.h"
#include "settings/cgroup_path.h"

#define HISTORY_SAMPLES 40

struct history_request {
	uint64_t incident;
	uint64_t from_ns, until_ns; /* after the one, and up to the other */
	uint64_t limit_bytes;
	char path[CGROUP_PATH_BYTES];
};

/* Fills an empty `line`. Returns false if the recorder has no such sample. */
bool history_format(struct text *line, const struct recording_header *header,
		    const struct history_request *request, const char *origin);
