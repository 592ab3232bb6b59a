// SPDX-License-Identifier: BSD-2-Clause
#include "policy/workload.h"
#include "report/stream.h"
#include "report/what_if.h"

static void add_name(struct stream *stream, const char *key, name_id name)
{
	if (name)
		json_add_string(stream_text(stream), key, report_name(stream->report, name));
	else
		json_add_null(stream_text(stream), key);
}

static void add_place(struct stream *stream, const struct place *at)
{
	stream_add_time(stream_text(stream), "time", at->time_ns);
	add_name(stream, "node", report_node(stream->report, at));
	add_name(stream, "domain", at->domain);
}

static void add_victim_members(struct stream *stream, const struct victim *victim)
{
	json_add_unsigned(stream_text(stream), "pid", victim->pid);
	json_add_string(stream_text(stream), "comm", report_name(stream->report, victim->comm));
	add_name(stream, "cgroup", victim->cgroup);
}

static void add_victim(struct stream *stream, const char *key, const struct victim *victim)
{
	json_begin_object(stream_text(stream), key);
	add_victim_members(stream, victim);
	json_end_object(stream_text(stream));
}

static void add_kill_details(struct stream *stream, const struct incident *incident,
			     const struct kill *kill)
{
	struct text *text = stream_text(stream);

	json_add_unsigned(text, "event", (uint64_t)(incident - stream->report->incidents.items));
	json_add_string(text, "outcome", outcome_names[incident->outcome]);
	if (kill->constraint)
		json_add_string(text, "constraint", kill->constraint);
	if (kill->size_bytes)
		json_add_unsigned(text, "size_bytes", kill->size_bytes);
	if (kill->limit_bytes)
		json_add_unsigned(text, "limit_bytes", kill->limit_bytes);
	workload_describe(text, "workload", report_name(stream->report, kill->victim.cgroup));
}

static void add_kills(struct stream *stream, const struct group *group, bool in_full)
{
	json_begin_array(stream_text(stream), "kernel_kills");
	for (size_t i = 0; i < group->count; i++) {
		const struct incident *incident = group->incidents[i];

		for (size_t j = 0; j < incident->kill_count; j++) {
			json_begin_object(stream_text(stream), NULL);
			add_victim_members(stream, &incident->kills[j].victim);
			add_place(stream, &incident->kills[j].at);
			if (in_full)
				add_kill_details(stream, incident, &incident->kills[j]);
			json_end_object(stream_text(stream));
		}
	}
	json_end_array(stream_text(stream));
}

static void add_loops(struct stream *stream, const struct group *group)
{
	json_begin_array(stream_text(stream), "loops");
	for (size_t i = 0; i < group->count; i++) {
		const struct incident *last = group->incidents[i];

		if (!last->loop_size)
			continue;
		json_begin_object(stream_text(stream), NULL);
		add_place(stream, last->loop_start->at);
		stream_add_time(stream_text(stream), "last_time", last->at->time_ns);
		json_add_unsigned(stream_text(stream), "count", last->loop_size);
		add_victim(stream, "victim", &last->decision->victim);
		json_end_object(stream_text(stream));
	}
	json_end_array(stream_text(stream));
}

static void add_dimension(struct stream *stream, enum dimension dimension)
{
	struct groups groups = groups_by(stream->report, dimension);
	char key[32];

	snprintf(key, sizeof(key), "by_%s", dimension_names[dimension]);
	json_begin_object(stream_text(stream), key);
	for (size_t i = 0; i < groups.list.count; i++) {
		const struct group *group = &groups.list.items[i];
		struct statistics statistics = statistics_of(group);

		json_begin_object(stream_text(stream), group->name);
		stream_add_statistics(stream, &statistics);
		add_kills(stream, group, false);
		add_loops(stream, group);
		json_end_object(stream_text(stream));
	}
	json_end_object(stream_text(stream));
	groups_free(&groups);
}

static void add_change(struct stream *stream, const struct change *change)
{
	const struct candidate *instead = change->victim;

	json_begin_object(stream_text(stream), NULL);
	add_place(stream, change->incident->at);
	json_add_unsigned(stream_text(stream), "incident", change->incident->at->incident);
	add_victim(stream, "victim", &change->incident->decision->victim);
	if (instead)
		add_victim(stream, "instead",
			   &(struct victim){ instead->job.pid, instead->comm, instead->cgroup });
	else
		json_add_null(stream_text(stream), "instead");
	json_end_object(stream_text(stream));
}

static void add_what_if(struct stream *stream)
{
	struct what_if result = what_if_run(stream->report);
	struct text *text = stream_text(stream);

	json_begin_object(text, "what_if");
	json_add_unsigned(text, "compared", result.compared);
	json_add_unsigned(text, "without_facts", result.without_facts);
	json_add_unsigned(text, "different", result.changes.count);
	json_begin_array(text, "changes");
	for (size_t i = 0; i < result.changes.count; i++)
		add_change(stream, &result.changes.items[i]);
	json_end_array(text);
	json_end_object(text);
	free(result.changes.items);
}

void report_write_json(const struct report *report, FILE *out)
{
	struct stream stream = stream_open(report, out);
	struct groups all = groups_by(report, BY_NOTHING);
	struct statistics statistics = statistics_of(all.list.items);

	json_begin_object(stream_text(&stream), NULL);
	stream_add_statistics(&stream, &statistics);
	stream_add_summary(&stream, &statistics);
	add_kills(&stream, all.list.items, true);
	add_loops(&stream, all.list.items);
	if (what_if_is_asked(report))
		add_what_if(&stream);
	for (enum dimension dimension = BY_SITE; dimension < DIMENSION_COUNT; dimension++)
		add_dimension(&stream, dimension);
	json_end_object(stream_text(&stream));
	text_add(stream_text(&stream), "\n");
	stream_close(&stream);
	groups_free(&all);
}
