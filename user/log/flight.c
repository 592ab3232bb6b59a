// SPDX-License-Identifier: BSD-2-Clause
#include "log/flight.h"

#include <stdio.h>
#include <string.h>

#include "recorder/lane.h"
#include "recorder/recording.h"
#include "schema/names.h"
#include "settings/cgroup_path.h"

#define TOTALS (recording.header->totals)

_Static_assert(EVENT_COUNT <= 24 && TRIGGER_COUNT <= 4, "struct oomward_totals has no more");
_Static_assert(EVENT_PREEMPT == 6 && EVENT_KERNEL_KILL == 11 && TRIGGER_LIMIT == 3 &&
		       DEGRADED_RECORDER == 8,
	       "recordings store these numbers: append new ones");

/* The last sample kept of a domain. */
struct kept {
	uint32_t domain_id;
	uint32_t mono_ms;
	uint64_t unreclaimable_bytes;
};

static struct recording recording;
static struct hook_totals counted;
static struct kept kept_samples[128];

static void count(uint64_t *total, uint64_t amount)
{
	__atomic_fetch_add(total, amount, __ATOMIC_RELAXED);
}

static void append(enum oomward_kind kind, uint64_t mono_ns, const struct iovec *parts,
		   size_t part_count)
{
	struct frame frame = { .kind = kind, .mono_ns = mono_ns, .real_ns = real_ns_at(mono_ns) };

	lane_append(recording.header,
		    kind == OOMWARD_EVENT ? OOMWARD_LANE_EVENTS : OOMWARD_LANE_SAMPLES, frame,
		    parts, part_count);
}

static struct iovec part_of(const void *bytes, size_t length)
{
	return (struct iovec){ (void *)bytes, length };
}

int flight_open(const struct settings *settings, const char *boot_id, struct text *problem)
{
	const char *path = settings_string(settings, settings->recorder_path, 0);
	int error;

	if (!path)
		return 0;
	error = recording_open(&recording, path, settings->recorder_size_bytes, boot_id, problem);
	if (error)
		return error;
	recording.header->agent.pid = (uint32_t)getpid();
	recording.header->agent.start_real_ns = real_ns_at(clock_mono_ns());
	flight_describe_agent(settings);
	return 0;
}

void flight_describe_agent(const struct settings *settings)
{
	const char *node = settings_string(settings, settings->node, 0);
	const char *site = settings_string(settings, settings->site, 0);
	struct oomward_agent *agent;

	if (!recording.header)
		return;
	agent = &recording.header->agent;
	agent->dry_run = settings->dry_run;
	snprintf(agent->node, sizeof(agent->node), "%s", node ? node : "");
	snprintf(agent->site, sizeof(agent->site), "%s", site ? site : "");
}

static void count_reaction(uint64_t reaction_us)
{
	static const uint32_t bounds_us[] = OOMWARD_REACTION_BOUNDS_US;
	size_t bucket = 0;

	while (bucket < COUNT_OF(bounds_us) && reaction_us > bounds_us[bucket])
		bucket++;
	count(&TOTALS.reactions[bucket], 1);
	count(&TOTALS.reaction_sum_us, reaction_us);
}

void flight_event(const struct record *record, const struct outcome *outcome,
		  const struct text *line, const char *summary)
{
	const char *name = event_names[record->event];
	const struct iovec parts[] = {
		part_of(name, strlen(name) + 1),
		part_of(summary, strlen(summary) + 1),
		part_of(line->chars, line->length - 1),
		part_of("", 1),
	};

	if (!recording.header)
		return;
	if (record->event == EVENT_START || record->event == EVENT_DEGRADED)
		recording.header->agent.degraded = record->degraded;
	if (record->event == EVENT_START || record->event == EVENT_RELOAD)
		recording.header->agent.reload_failed = record->reason != NULL;
	if (record_is_preemption(record) && record->trigger == TRIGGER_WALL)
		count_reaction(record->reaction_us);
	count(&TOTALS.events[record->event][record->trigger], 1);
	count(&TOTALS.kernel_ooms, outcome->is_new_oom);
	count(&TOTALS.lost_races, outcome->is_lost_race && !recording.header->agent.dry_run);
	if (!line->overflowed)
		append(OOMWARD_EVENT, record->mono_ns, parts, COUNT_OF(parts));
}

/* The domain's entry, or else the stalest one, emptied. */
static struct kept *find_kept(uint32_t domain_id, uint32_t mono_ms)
{
	struct kept *stalest = kept_samples;

	for (struct kept *kept = kept_samples; kept < kept_samples + COUNT_OF(kept_samples);
	     kept++) {
		if (!kept->mono_ms || kept->domain_id == domain_id)
			return kept;
		if (mono_ms - kept->mono_ms > mono_ms - stalest->mono_ms)
			stalest = kept;
	}
	stalest->mono_ms = 0;
	return stalest;
}

/*
 * Spacing samples by movement gives a leak the same number of them at any speed, and keeps a
 * domain that merely jitters from overwriting the history of the others.
 */
static bool is_news(const struct kept *kept, const struct record_domain *domain, uint32_t mono_ms)
{
	uint64_t now_bytes = domain->unreclaimable_bytes, limit_bytes = domain->limit_bytes;
	uint64_t moved_bytes = max_u64(now_bytes, kept->unreclaimable_bytes) -
			       min_u64(now_bytes, kept->unreclaimable_bytes);
	bool is_near_wall = now_bytes >= limit_bytes - limit_bytes / 10;
	uint32_t waited_ms = mono_ms - kept->mono_ms;

	if (!kept->mono_ms || waited_ms >= 5000)
		return true;
	if (waited_ms >= 1000 && (domain->stall_ms || moved_bytes >= limit_bytes / 1024))
		return true;
	return moved_bytes >= limit_bytes / (is_near_wall ? 256 : 64);
}

static void append_sample(uint64_t mono_ns, const struct record_domain *domain,
			  const struct record_job *jobs, size_t job_count)
{
	struct oomward_job stored[OOMWARD_SAMPLE_JOBS] = { 0 };
	const struct oomward_domain figures = {
		.id = domain->id,
		.limit_bytes = domain->limit_bytes,
		.usage_bytes = domain->usage_bytes,
		.unreclaimable_bytes = domain->unreclaimable_bytes,
		.time_left_ms = domain->time_left_ms,
		.stall_ms = domain->stall_ms,
		.job_count = (uint32_t)min_u64(job_count, OOMWARD_SAMPLE_JOBS),
	};
	const struct iovec parts[] = {
		part_of(&figures, sizeof(figures)),
		part_of(stored, figures.job_count * sizeof(stored[0])),
		part_of(domain->path, strnlen(domain->path, CGROUP_PATH_BYTES - 1)),
		part_of("", 1),
	};

	for (size_t i = 0; i < figures.job_count; i++) {
		stored[i].pid = jobs[i].job->pid;
		stored[i].processes = jobs[i].job->processes;
		stored[i].freed_bytes = jobs[i].job->freed_bytes;
		stored[i].growth_bytes = jobs[i].job->growth_bytes;
		strncpy(stored[i].comm, jobs[i].job->comm, sizeof(stored[i].comm) - 1);
	}
	append(OOMWARD_SAMPLE, mono_ns, parts, COUNT_OF(parts));
}

void flight_sample(uint64_t mono_ns, const struct record_domain *domain,
		   const struct record_job *jobs, size_t job_count, bool is_decisive)
{
	uint32_t mono_ms = (uint32_t)(mono_ns / MILLISECOND_NS);
	struct kept *kept;

	if (!recording.header)
		return;
	kept = find_kept((uint32_t)domain->id, mono_ms);
	if (!is_decisive && !is_news(kept, domain, mono_ms))
		return;
	*kept = (struct kept){ (uint32_t)domain->id, mono_ms ? mono_ms : 1,
			       domain->unreclaimable_bytes };
	append_sample(mono_ns, domain, jobs, job_count);
}

void flight_hold(uint64_t mono_ns, const struct oomward_hold *hold)
{
	struct iovec part = part_of(hold, sizeof(*hold));

	if (recording.header)
		append(OOMWARD_HOLD, mono_ns, &part, 1);
}

void flight_totals(const struct hook_totals *totals)
{
	if (!recording.header)
		return;
	count(&TOTALS.holds, minus_u64(totals->holds, counted.holds));
	count(&TOTALS.held_ns, minus_u64(totals->held_ns, counted.held_ns));
	count(&TOTALS.hold_timeouts, minus_u64(totals->hold_timeouts, counted.hold_timeouts));
	count(&TOTALS.lost_events, minus_u64(totals->lost_events, counted.lost_events));
	counted = *totals;
}

void flight_count_dropped(uint64_t dropped)
{
	if (recording.header)
		count(&TOTALS.dropped_records, dropped);
}

const struct recording_header *flight_header(void)
{
	return recording.header;
}
