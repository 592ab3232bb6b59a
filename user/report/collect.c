// SPDX-License-Identifier: BSD-2-Clause
/* Keeps what the statistics need from each record, and nothing from most. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "report/calendar.h"
#include "report/model.h"
#include "schema/names.h"
#include "schema/objects.h"

#define NAME_MAX_BYTES 4096

struct report *report_new(const struct report_options *options)
{
	struct report *report = memory_zeroed(1, sizeof(*report));

	report->options = *options;
	report->options.window_ns = options->window_ns ?: REPORT_DEFAULT_WINDOW_NS;
	report->parser = log_parser_new();
	for (size_t i = 0; i < TRIGGER_COUNT; i++)
		report->triggers[i] = names_add(&report->names, trigger_names[i]);
	return report;
}

void report_free(struct report *report)
{
	log_parser_free(report->parser);
	names_free(&report->names);
	names_free(&report->boot_keys);
	names_free(&report->membership_keys);
	names_free(&report->files_seen);
	free(report->boots.items);
	free(report->memberships.items);
	free(report->decisions.items);
	free(report->candidates.items);
	free(report->kills.items);
	free(report->logged_kills.items);
	free(report->mode_changes.items);
	free(report->drops.items);
	free(report->warnings.items);
	free(report->samples.items);
	free(report->sample_jobs.items);
	free(report->incidents.items);
	free(report);
}

static name_id keep_name(struct report *report, const char *text)
{
	return text ? names_add_bytes(&report->names, text, strnlen(text, NAME_MAX_BYTES)) : 0;
}

uint32_t collect_boot(struct report *report, const char *node, const char *boot_id)
{
	size_t node_length = strnlen(node, NAME_MAX_BYTES);
	size_t id_length = strnlen(boot_id, NAME_MAX_BYTES);
	char key[2 * NAME_MAX_BYTES + 1];
	name_id number;

	memcpy(key, node, node_length);
	key[node_length] = '\0';
	memcpy(key + node_length + 1, boot_id, id_length);
	number = names_add_bytes(&report->boot_keys, key, node_length + 1 + id_length);
	if (number > report->boots.count)
		ARRAY_ADD(report->boots, (struct boot){ .node = keep_name(report, node),
							.boot_id = keep_name(report, boot_id),
							.first_mono_ns = UINT64_MAX });
	return number - 1;
}

void collect_time(struct report *report, uint64_t time_ns)
{
	if (time_ns && (!report->first_time_ns || time_ns < report->first_time_ns))
		report->first_time_ns = time_ns;
	report->last_time_ns = max_u64(report->last_time_ns, time_ns);
}

static void note_alive(struct report *report, const struct place *at, bool is_stop)
{
	struct boot *boot = &report->boots.items[at->boot];

	boot->has_agent = true;
	boot->first_mono_ns = min_u64(boot->first_mono_ns, at->mono_ns);
	if (at->mono_ns > boot->last_mono_ns || (at->mono_ns == boot->last_mono_ns && is_stop) ||
	    !boot->last_time_ns) {
		boot->last_mono_ns = at->mono_ns;
		boot->last_time_ns = at->time_ns;
		boot->ends_in_stop = is_stop;
	}
	report->last_record_ns = max_u64(report->last_record_ns, at->time_ns);
	collect_time(report, at->time_ns);
}

static void note_groups(struct report *report, const struct parsed_record *record, uint32_t boot)
{
	if (!report->boots.items[boot].site)
		report->boots.items[boot].site = keep_name(report, record->fields.site);
	for (size_t i = 0; report->options.for_page && i < record->groups.count; i++) {
		struct membership membership = { report->boots.items[boot].node,
						 keep_name(report, record->groups.items[i]) };

		if (membership.group &&
		    names_add_bytes(&report->membership_keys, &membership, sizeof(membership)) >
			    report->memberships.count)
			ARRAY_ADD(report->memberships, membership);
	}
}

/* Ids are only ever compared, so text becomes its FNV-1a hash. 0 means that there is none. */
static uint64_t id_from_text(const char *text)
{
	uint64_t id = 0xcbf29ce484222325;

	if (!text)
		return 0;
	if (strlen(text) < 20 && strspn(text, "0123456789") == strlen(text) && *text != '0')
		return strtoull(text, NULL, 10);
	for (; *text; text++)
		id = (id ^ (unsigned char)*text) * 0x100000001b3;
	return id;
}

static unsigned int enum_from_name(const char *const *names, unsigned int count, const char *name)
{
	for (unsigned int i = 0; name && i < count; i++)
		if (names[i] && !strcmp(names[i], name))
			return i;
	return 0;
}

static uint32_t at_most_u32(uint64_t value)
{
	return (uint32_t)min_u64(value, UINT32_MAX);
}

static struct victim keep_victim(struct report *report, const struct parsed_job *job)
{
	return (struct victim){ at_most_u32(job->pid), keep_name(report, job->comm),
				keep_name(report, job->cgroup) };
}

static void keep_candidate(struct report *report, const struct parsed_job *from)
{
	struct job job = {
		.pid = at_most_u32(from->pid),
		.uid = at_most_u32(from->uid),
		.oom_score_adj = (int32_t)fmin(fmax(from->oom_score_adj, -1000), 1000),
		.unit = enum_from_name(unit_names, UNIT_COUNT, from->unit),
		.shield = enum_from_name(shield_names, SHIELD_COUNT, from->shield),
		.priority = enum_from_name(priority_names, PRIORITY_COUNT, from->priority),
		.processes = at_most_u32(from->processes),
		.dependants = at_most_u32(from->dependants),
		.faults_per_s = at_most_u32(from->faults_per_s),
		.freed_bytes = from->freed_bytes,
		.growth_bytes = from->growth_bytes,
		.kernel_size_bytes = from->kernel_size_bytes,
		.share_bytes = from->share_bytes,
		.age_ms = from->age_ms,
		.cpu_ms = from->cpu_ms,
		.badness = from->badness,
	};

	ARRAY_ADD(report->candidates, (struct candidate){ job, keep_name(report, from->comm),
							  keep_name(report, from->cgroup) });
}

static void keep_candidates(struct report *report, const struct parsed_record *record,
			    struct decision *decision)
{
	const struct report_options *options = &report->options;

	if (!options->for_page && !options->what_if_policy && !options->what_if_settings)
		return;
	decision->first_candidate = (uint32_t)report->candidates.count;
	if (record->victim.pid)
		keep_candidate(report, &record->victim);
	for (size_t i = 0; i < record->runners_up.count; i++)
		keep_candidate(report, &record->runners_up.items[i]);
	decision->candidate_count = (uint32_t)report->candidates.count - decision->first_candidate;
}

static enum mode stated_mode(const struct parsed_record *record)
{
	if (!record->fields.dry_run)
		return MODE_UNKNOWN;
	return strcmp(record->fields.dry_run, "true") ? MODE_ENFORCING : MODE_DRY_RUN;
}

static void keep_mode(struct report *report, const struct place *at, enum mode mode, bool is_start)
{
	ARRAY_ADD(report->mode_changes, (struct mode_change){ .boot = at->boot,
							      .mode = mode,
							      .mono_ns = at->mono_ns,
							      .is_start = is_start });
}

static void keep_decision(struct report *report, const struct parsed_record *record,
			  const struct place *at, enum event event)
{
	const struct parsed_fields *fields = &record->fields;
	struct decision decision = {
		.at = *at,
		.event = event,
		.policy = enum_from_name(policy_names, POLICY_COUNT, fields->policy),
		.unit = enum_from_name(unit_names, UNIT_COUNT, record->victim.unit),
		.victim = keep_victim(report, &record->victim),
		.site = keep_name(report, fields->site),
		.trigger = keep_name(report, fields->trigger) ?: report->triggers[TRIGGER_WALL],
		.reason = keep_name(report, fields->reason),
		.co_runners = at_most_u32(fields->co_runners),
		.loop_count = at_most_u32(fields->loop_count),
		.loop = fields->loop_count ? id_from_text(fields->loop) : 0,
		.limit_bytes = fields->limit_bytes,
		.unreclaimable_bytes = fields->unreclaimable_bytes,
		.reaction_us = fields->reaction_us,
	};

	for (size_t i = 0; i < min_u64(record->runners_up.count, COUNT_OF(decision.runner_up_pids));
	     i++)
		decision.runner_up_pids[i] = at_most_u32(record->runners_up.items[i].pid);
	keep_candidates(report, record, &decision);
	ARRAY_ADD(report->decisions, decision);
	warnings_add(report, &(struct warning){ .at = *at, .is_sequel = true });
	if (event == EVENT_PREEMPT || event == EVENT_WOULD_PREEMPT)
		keep_mode(report, at, event == EVENT_PREEMPT ? MODE_ENFORCING : MODE_DRY_RUN,
			  false);
}

static void keep_kill(struct report *report, const struct parsed_record *record,
		      const struct place *at)
{
	struct kill kill = {
		.at = *at,
		.victim = keep_victim(report, &record->victim),
		.site = keep_name(report, record->fields.site),
		.mode = stated_mode(record),
		.oom_id = id_from_text(record->fields.oom_id),
		.limit_bytes = record->fields.limit_bytes,
		.size_bytes = record->victim.kernel_size_bytes ?: record->victim.freed_bytes,
	};

	ARRAY_ADD(report->kills, kill);
	warnings_add(report, &(struct warning){ .at = *at, .is_sequel = true });
}

static void keep_sample_job(struct report *report, uint64_t pid, const char *comm, uint64_t bytes)
{
	ARRAY_ADD(report->sample_jobs,
		  (struct sample_job){ at_most_u32(pid), keep_name(report, comm), bytes });
	report->samples.items[report->samples.count - 1].job_count++;
}

static void begin_sample(struct report *report, const struct place *at, uint64_t written_ns,
			 uint64_t limit_bytes, uint64_t unreclaimable_bytes)
{
	ARRAY_ADD(report->samples,
		  (struct sample){ *at, written_ns, limit_bytes, unreclaimable_bytes,
				   (uint32_t)report->sample_jobs.count, 0 });
}

static void keep_history(struct report *report, const struct parsed_record *record,
			 const struct place *written)
{
	for (size_t i = 0; i < record->samples.count; i++) {
		const struct parsed_sample *sample = &record->samples.items[i];
		size_t end = i + 1 < record->samples.count ? sample[1].first_job
							   : record->sample_jobs.count;
		struct place at = *written;

		at.mono_ns = sample->mono_ns;
		at.time_ns = minus_u64(plus_u64(written->time_ns, at.mono_ns), written->mono_ns);
		collect_time(report, at.time_ns);
		begin_sample(report, &at, written->time_ns, record->fields.limit_bytes,
			     sample->unreclaimable_bytes);
		for (size_t j = sample->first_job; j < end; j++) {
			const struct parsed_job *job = &record->sample_jobs.items[j];

			keep_sample_job(report, job->pid, job->comm, job->freed_bytes);
		}
	}
}

void report_add_sample(struct report *report, const struct report_sample *sample)
{
	struct place at = { .boot = collect_boot(report, sample->node, sample->boot_id),
			    .domain = keep_name(report, sample->domain->path),
			    .mono_ns = sample->mono_ns,
			    .time_ns = sample->time_ns };

	note_alive(report, &at, false);
	begin_sample(report, &at, at.time_ns, sample->domain->limit_bytes,
		     sample->domain->unreclaimable_bytes);
	for (const struct job *job = sample->jobs; job < sample->jobs + sample->job_count; job++) {
		char comm[COMM_BYTES + 1] = { 0 };

		memcpy(comm, job->comm, COMM_BYTES);
		keep_sample_job(report, job->pid, comm, job->freed_bytes);
	}
}

/* Records that the agent's `enum event` does not cover. */
enum {
	EVENT_HISTORY = EVENT_COUNT,
	EVENT_DROPPED,
	EVENT_OTHER,
};

static unsigned int event_from_name(const char *name)
{
	static const enum event used[] = { EVENT_WARN,    EVENT_KERNEL_KILL, EVENT_WOULD_PREEMPT,
					   EVENT_PREEMPT, EVENT_DEFER,       EVENT_NO_VICTIM,
					   EVENT_START,   EVENT_STOP };

	for (size_t i = 0; i < COUNT_OF(used); i++)
		if (!strcmp(name, event_names[used[i]]))
			return used[i];
	if (!strcmp(name, "history"))
		return EVENT_HISTORY;
	return strcmp(name, "dropped") ? EVENT_OTHER : EVENT_DROPPED;
}

static void keep_in_domain(struct report *report, const struct parsed_record *record,
			   struct place *at, unsigned int event)
{
	const struct parsed_fields *fields = &record->fields;

	at->domain = keep_name(report, fields->domain);
	at->incident = id_from_text(fields->incident);
	if (event == EVENT_WARN)
		warnings_add(report, &(struct warning){ .at = *at,
							.last_mono_ns = at->mono_ns,
							.limit_bytes = fields->limit_bytes,
							.unreclaimable_bytes =
								fields->unreclaimable_bytes });
	else if (event == EVENT_KERNEL_KILL)
		keep_kill(report, record, at);
	else if (event == EVENT_HISTORY)
		keep_history(report, record, at);
	else
		keep_decision(report, record, at, event);
}

static void keep_record(struct report *report, const struct parsed_record *record, struct place *at)
{
	unsigned int event = event_from_name(record->fields.event);

	at->boot = collect_boot(report, record->fields.node, record->fields.boot_id);
	note_alive(report, at, event == EVENT_STOP);
	note_groups(report, record, at->boot);
	if (event == EVENT_START)
		keep_mode(report, at, stated_mode(record), true);
	else if (event == EVENT_STOP)
		keep_mode(report, at, MODE_ABSENT, false);
	else if (event == EVENT_DROPPED)
		ARRAY_ADD(report->drops,
			  (struct drop){ at->boot, at->mono_ns, record->fields.count });
	else if (event != EVENT_OTHER && (event != EVENT_HISTORY || report->options.for_page))
		keep_in_domain(report, record, at, event);
}

static const char *read_envelope(const struct parsed_fields *fields, struct place *at)
{
	const char *end;

	if (!fields->event)
		return "a record without \"event\"";
	if (!fields->node)
		return "a record without \"node\"";
	if (!fields->boot_id)
		return "a record without \"boot_id\"";
	if (!fields->mono_ns || !log_parse_number(fields->mono_ns, &at->mono_ns))
		return "a record without a number in \"mono_ns\"";
	end = fields->time ? calendar_parse_iso(fields->time, &at->time_ns) : NULL;
	if (!end || *end)
		return "a record without an RFC 3339 date in \"time\"";
	return NULL;
}

int report_add_record(struct report *report, const char *line, size_t length)
{
	const struct parsed_record *record = log_parser_parse(report->parser, line, length);
	struct place at = { 0 };
	uint64_t version;

	if (!record)
		report->rejection =
			length && *line == '{' ? "torn or broken JSON" : "not a JSON object";
	else if (!record->fields.v || !log_parse_number(record->fields.v, &version) || !version)
		report->rejection = "not an oomward record: no version in \"v\"";
	else if (version > LOG_VERSION) {
		snprintf(report->version, sizeof(report->version), "%s", record->fields.v);
		return -ENOTSUP;
	} else {
		report->rejection = read_envelope(&record->fields, &at);
	}
	if (report->rejection)
		return -EINVAL;
	report->records++;
	keep_record(report, record, &at);
	return 0;
}
