/* SPDX-License-Identifier: BSD-2-Clause */
/* JSON of any length, through the fixed-buffer writer. Private to this folder. */
#pragma once

#include "base/json.h"
#include "report/statistics.h"

struct stream {
	const struct report *report;
	FILE *out;
	struct text text;
};

struct stream stream_open(const struct report *report, FILE *out);

/* The text to add to, with room for 256 KiB: ten of the longest names, escaped. */
struct text *stream_text(struct stream *stream);
void stream_close(struct stream *stream);

/* RFC 3339, or null if it is unknown. */
void stream_add_time(struct text *text, const char *key, uint64_t time_ns);

/* These add members to the open object. */
void stream_add_statistics(struct stream *stream, const struct statistics *statistics);
void stream_add_summary(struct stream *stream, const struct statistics *all);
