// SPDX-License-Identifier: BSD-2-Clause
#include "log/line.h"

#include "schema/names.h"
#include "schema/objects.h"

void line_add_origin(struct text *origin, const struct settings *settings, const char *boot_id)
{
	const char *node = settings_string(settings, settings->node, 0);
	const char *site = settings_string(settings, settings->site, 0);

	json_add_string(origin, "node", node ? node : "");
	json_add_string(origin, "boot_id", boot_id);
	if (site)
		json_add_string(origin, "site", site);
	if (settings->groups.count) {
		json_begin_array(origin, "groups");
		for (size_t i = 0; i < settings->groups.count; i++)
			json_add_string(origin, NULL,
					settings_string(settings, settings->groups, i));
		json_end_array(origin);
	}
	json_add_bool(origin, "dry_run", settings->dry_run);
}

static void add_if_set(struct text *line, const char *key, uint64_t value)
{
	if (value)
		json_add_unsigned(line, key, value);
}

static void add_facts(struct text *line, const struct record *record)
{
	enum event event = record->event;
	bool is_preemption = record_is_preemption(record);

	if (event == EVENT_START || event == EVENT_DEGRADED || record->degraded)
		json_add_degraded(line, record->degraded);
	if (event == EVENT_START)
		json_add_string(line, "version", OOMWARD_VERSION);
	if (is_preemption || record->incident)
		json_add_unsigned(line, "incident", record->incident);
	if (event == EVENT_KERNEL_KILL)
		json_add_unsigned(line, "oom_id", record->oom_id);
	if (record->domain.path)
		json_add_domain(line, &record->domain);
	if (record->trigger)
		json_add_string(line, "trigger", trigger_names[record->trigger]);
	if (record->policy)
		json_add_string(line, "policy", policy_names[record->policy]);
	if (record->reason)
		json_add_string(line, "reason", record->reason);
	if (record->signal)
		json_add_string(line, "signal", SIGNAL_TEXT(record->signal));
	if (is_preemption || record->reaction_us)
		json_add_unsigned(line, "reaction_us", record->reaction_us);
	if (is_preemption || record->co_runners)
		json_add_unsigned(line, "co_runners", record->co_runners);
	add_if_set(line, "loop", record->loop);
	add_if_set(line, "loop_count", record->loop_count);
}

/* Stops at the first job that would leave no room to close the record. */
static void add_runners_up(struct text *line, const struct record *record)
{
	json_begin_array(line, "runners_up");
	for (size_t i = 0; i < record->runner_up_count && !line->overflowed; i++) {
		struct text longer = *line;

		json_add_job(&longer, NULL, record->runners_up[i].job,
			     record->runners_up[i].cgroup);
		if (longer.overflowed || longer.length + sizeof("]}\n") > line->capacity)
			break;
		*line = longer;
	}
	json_end_array(line);
}

void line_format(struct text *line, const struct record *record, const char *origin)
{
	json_begin_record(line, event_names[record->event], record->mono_ns,
			  real_ns_at(record->mono_ns), origin);
	add_facts(line, record);
	if (record->victim.job)
		json_add_job(line, record_is_gentle(record) ? "suspect" : "victim",
			     record->victim.job, record->victim.cgroup);
	if (record->runner_up_count || record_is_preemption(record))
		add_runners_up(line, record);
	json_end_record(line);
}
