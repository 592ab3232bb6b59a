// SPDX-License-Identifier: BSD-2-Clause
#include "report/stream.h"

#include <string.h>

#include "report/verdict.h"
#include "schema/names.h"

#define STREAM_BYTES (320 * KIB)
#define DRAIN_BYTES (64 * KIB)

struct stream stream_open(const struct report *report, FILE *out)
{
	return (struct stream){ report, out,
				text_in(memory_zeroed(STREAM_BYTES, 1), STREAM_BYTES) };
}

struct text *stream_text(struct stream *stream)
{
	struct text *text = &stream->text;

	/* The writer looks at the last character to place its commas. */
	if (text->length >= DRAIN_BYTES) {
		char last = text->chars[text->length - 1];

		fwrite(text->chars, 1, text->length - 1, stream->out);
		*text = text_in(text->chars, text->capacity);
		text_append(text, &last, 1);
	}
	return text;
}

void stream_close(struct stream *stream)
{
	fwrite(stream->text.chars, 1, stream->text.length, stream->out);
	free(stream->text.chars);
}

static void add_spread(struct text *text, const char *key, const struct spread *spread, double unit)
{
	double divisor = spread->count ? unit : 0; /* gives NaN, and so null */

	json_begin_object(text, key);
	json_add_unsigned(text, "count", spread->count);
	json_add_real(text, "min", (double)spread->min / divisor);
	json_add_real(text, "p50", (double)spread->p50 / divisor);
	json_add_real(text, "p90", (double)spread->p90 / divisor);
	json_add_real(text, "p99", (double)spread->p99 / divisor);
	json_add_real(text, "max", (double)spread->max / divisor);
	json_end_object(text);
}

void stream_add_statistics(struct stream *stream, const struct statistics *statistics)
{
	struct text *text = stream_text(stream);

	json_add_unsigned(text, "preemptions", statistics->preemptions);
	for (size_t i = 0; i < OUTCOME_COUNT; i++)
		json_add_unsigned(text, outcome_names[i], statistics->outcomes[i]);
	json_add_unsigned(text, "missed", statistics->missed);
	json_add_unsigned(text, "saved_co_runners", statistics->saved_co_runners);
	json_add_unsigned(text, "co_runners_killed", statistics->co_runners_killed);
	json_add_real(text, "saved_jobs_percent", statistics->saved_jobs_percent);
	json_add_real(text, "precision", statistics->precision);
	json_add_real(text, "recall", statistics->recall);
	json_add_real(text, "victim_agreement", statistics->victim_agreement);
	json_begin_object(text, "lead_ms");
	add_spread(text, "from_decision", &statistics->decision_lead_ns, MILLISECOND_NS);
	add_spread(text, "from_warning", &statistics->warning_lead_ns, MILLISECOND_NS);
	json_end_object(text);
	add_spread(text, "reaction_us", &statistics->reaction_us, 1);
	json_add_unsigned(text, "kernel_events", statistics->kernel_events);
}

void stream_add_time(struct text *text, const char *key, uint64_t time_ns)
{
	if (time_ns)
		json_add_string(text, key, TIME_TEXT(time_ns));
	else
		json_add_null(text, key);
}

void stream_add_summary(struct stream *stream, const struct statistics *all)
{
	const struct report *report = stream->report;
	struct text *text = stream_text(stream);
	char buffer[VERDICT_BYTES];
	struct text verdict = text_in(buffer, sizeof(buffer));

	verdict_add(&verdict, report, all);
	for (char *end = buffer; (end = strchr(end, '\n'));)
		*end = end[1] ? ' ' : '\0';
	json_add_string(text, "verdict", buffer);
	json_add_unsigned(text, "window_ms", report->options.window_ns / MILLISECOND_NS);
	json_begin_object(text, "input");
	json_add_unsigned(text, "files", report->files);
	json_add_unsigned(text, "records", report->records);
	json_add_unsigned(text, "kernel_lines", report->kernel_lines);
	json_add_unsigned(text, "skipped_lines", report->skipped_lines);
	json_add_unsigned(text, "dropped_records", report->dropped_records);
	json_add_unsigned(text, "nodes", report_node_count(report));
	stream_add_time(text, "from", report->first_time_ns);
	stream_add_time(text, "to", report->last_time_ns);
	json_end_object(text);
}
