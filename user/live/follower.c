// SPDX-License-Identifier: BSD-2-Clause
#include "live/follower.h"

#include <stdlib.h>
#include <string.h>

#define LANES (1U << OOMWARD_LANE_EVENTS | 1U << OOMWARD_LANE_SAMPLES)

/* The recorder keeps a sample of a domain that moves every 5 s, and of a stalled one every 1 s. */
#define FORECAST_LIFE_MS 6000
#define STALL_LIFE_MS 2000

/* The three strings share one allocation, which `name` starts. */
static void keep_event(struct follower *follower, const struct oomward_record *record)
{
	struct followed_event *slot = &follower->events[follower->event_count % FOLLOWER_EVENTS];
	const struct oomward_event *event = &record->event;
	char *name = malloc(strlen(event->name) + strlen(event->summary) + strlen(event->json) + 3);
	char *summary, *json;

	if (!name)
		return;
	summary = stpcpy(name, event->name) + 1;
	json = stpcpy(summary, event->summary) + 1;
	stpcpy(json, event->json);
	free((char *)slot->event.name);
	*slot = (struct followed_event){ record->real_ns, { name, summary, json } };
	follower->event_count++;
}

static void keep_sample(struct follower *follower, const struct oomward_record *record)
{
	struct followed_sample *slot =
		&follower->samples[follower->sample_count % FOLLOWER_SAMPLES];
	char *path = strdup(record->sample.path);

	if (!path)
		return;
	free((char *)slot->sample.path);
	*slot = (struct followed_sample){ record->mono_ns, record->real_ns, record->sample };
	slot->sample.path = path;
	follower->sample_count++;
}

void follower_poll(struct follower *follower)
{
	struct oomward_record record;
	int found;

	if (!follower->cursor.map)
		follower->error = oomward_cursor_open(&follower->cursor, follower->path, LANES);
	if (follower->error)
		return;
	while ((found = oomward_cursor_next(&follower->cursor, &record))) {
		if (found > 0 && record.kind == OOMWARD_EVENT)
			keep_event(follower, &record);
		else if (found > 0 && record.kind == OOMWARD_SAMPLE)
			keep_sample(follower, &record);
	}
	oomward_cursor_status(&follower->cursor, &follower->status);
}

void follower_close(struct follower *follower)
{
	oomward_cursor_close(&follower->cursor);
	for (size_t i = 0; i < min_u64(follower->event_count, FOLLOWER_EVENTS); i++)
		free((char *)follower->events[i].event.name);
	for (size_t i = 0; i < min_u64(follower->sample_count, FOLLOWER_SAMPLES); i++)
		free((char *)follower->samples[i].sample.path);
}

const struct followed_event *follower_event(const struct follower *follower, size_t age)
{
	if (age >= min_u64(follower->event_count, FOLLOWER_EVENTS))
		return NULL;
	return &follower->events[(follower->event_count - 1 - age) % FOLLOWER_EVENTS];
}

const struct followed_sample *follower_sample(const struct follower *follower, size_t age)
{
	if (age >= min_u64(follower->sample_count, FOLLOWER_SAMPLES))
		return NULL;
	return &follower->samples[(follower->sample_count - 1 - age) % FOLLOWER_SAMPLES];
}

const struct followed_sample *follower_latest(const struct follower *follower, uint64_t domain_id)
{
	const struct followed_sample *followed;

	for (size_t age = 0; (followed = follower_sample(follower, age)); age++)
		if (followed->sample.domain.id == domain_id)
			break;
	return followed;
}

void follower_forecast(const struct follower *follower, uint64_t now_ns,
		       struct record_domain *domain)
{
	const struct followed_sample *latest = follower_latest(follower, domain->id);
	uint64_t age_ms;

	if (!latest)
		return;
	age_ms = minus_u64(now_ns, latest->mono_ns) / MILLISECOND_NS;
	if (age_ms < FORECAST_LIFE_MS)
		domain->time_left_ms = minus_u64(latest->sample.domain.time_left_ms, age_ms);
	if (age_ms < STALL_LIFE_MS)
		domain->stall_ms = latest->sample.domain.stall_ms;
}
