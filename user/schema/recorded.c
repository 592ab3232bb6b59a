// SPDX-License-Identifier: BSD-2-Clause
#include "schema/recorded.h"

#include "schema/objects.h"

static const char *const kind_names[] = {
	[OOMWARD_SAMPLE] = "sample",
	[OOMWARD_HOLD] = "hold",
	[OOMWARD_MARK] = "mark",
};

static const char *const lane_names[OOMWARD_LANES] = {
	[OOMWARD_LANE_EVENTS] = "events",
	[OOMWARD_LANE_SAMPLES] = "samples",
	[OOMWARD_LANE_MARKS] = "marks",
};

static void begin(struct text *text, const char *event, const struct oomward_record *record,
		  const struct oomward_agent *agent)
{
	json_begin_record(text, event, record->mono_ns, record->real_ns, NULL);
	json_add_string(text, "node", agent->node);
	json_add_string(text, "boot_id", agent->boot_id);
	if (agent->site[0])
		json_add_string(text, "site", agent->site);
}

static void add_sample(struct text *text, const struct oomward_sample *sample)
{
	const struct record_domain domain = {
		.path = sample->path,
		.limit_bytes = sample->domain.limit_bytes,
		.usage_bytes = sample->domain.usage_bytes,
		.unreclaimable_bytes = sample->domain.unreclaimable_bytes,
		.time_left_ms = sample->domain.time_left_ms,
		.stall_ms = sample->domain.stall_ms,
	};

	json_add_unsigned(text, "domain_id", sample->domain.id);
	json_add_domain(text, &domain);
	json_begin_array(text, "jobs");
	for (const struct oomward_job *job = sample->jobs;
	     job < sample->jobs + sample->domain.job_count; job++) {
		json_begin_object(text, NULL);
		json_add_unsigned(text, "pid", job->pid);
		json_add_string(text, "comm", job->comm);
		json_add_unsigned(text, "processes", job->processes);
		json_add_unsigned(text, "freed_bytes", job->freed_bytes);
		json_add_unsigned(text, "growth_bytes", job->growth_bytes);
		json_end_object(text);
	}
	json_end_array(text);
}

static void add_hold(struct text *text, const struct oomward_hold *hold)
{
	json_add_unsigned(text, "domain_id", hold->domain_id);
	json_add_unsigned(text, "pid", hold->pid);
	json_add_unsigned(text, "held_ns", hold->held_ns);
}

void recorded_add_json(struct text *text, const struct oomward_record *record,
		       const struct oomward_agent *agent)
{
	if (record->missed) {
		begin(text, "missed", record, agent);
		json_add_string(text, "lane", lane_names[record->lane]);
		json_add_unsigned(text, "count", record->missed);
		json_end_record(text);
	}
	if (record->kind == OOMWARD_EVENT) {
		text_addf(text, "%s\n", record->event.json);
		return;
	}
	begin(text, kind_names[record->kind], record, agent);
	if (record->kind == OOMWARD_SAMPLE)
		add_sample(text, &record->sample);
	else if (record->kind == OOMWARD_HOLD)
		add_hold(text, &record->hold);
	else
		json_add_string(text, "text", record->mark);
	json_end_record(text);
}
