// SPDX-License-Identifier: BSD-2-Clause
#include "report/statistics.h"

#include <math.h>
#include <string.h>

#include "schema/names.h"

const char *const dimension_names[DIMENSION_COUNT] = {
	[BY_SITE] = "site",
	[BY_NODE] = "node",
	[BY_DOMAIN] = "domain",
	[BY_TRIGGER] = "trigger",
};

typedef ARRAY(uint64_t) value_array;

static name_id key_of(const struct report *report, const struct incident *incident,
		      enum dimension dimension)
{
	switch (dimension) {
	case BY_SITE:
		return incident->site;
	case BY_NODE:
		return report_node(report, incident->at);
	case BY_DOMAIN:
		return incident->at->domain;
	case BY_TRIGGER:
		return incident->trigger;
	default:
		return 0;
	}
}

/* `numbers` holds each name's place in the list, from 1. */
static struct group *group_for(const struct report *report, struct groups *groups,
			       uint32_t *numbers, name_id key, enum dimension dimension)
{
	const char *unnamed = dimension == BY_SITE ? "(no site)" : "(unknown)";

	if (!numbers[key]) {
		ARRAY_ADD(groups->list,
			  (struct group){ .name = key ? report_name(report, key) : unnamed });
		numbers[key] = (uint32_t)groups->list.count;
	}
	return &groups->list.items[numbers[key] - 1];
}

static void add_quiet_groups(const struct report *report, struct groups *groups, uint32_t *numbers,
			     enum dimension dimension)
{
	if (dimension == BY_NOTHING)
		group_for(report, groups, numbers, 0, dimension);
	for (size_t i = TRIGGER_WALL; dimension == BY_TRIGGER && i < TRIGGER_COUNT; i++)
		group_for(report, groups, numbers, report->triggers[i], dimension);
	for (size_t i = 0; i < report->boots.count; i++) {
		const struct boot *boot = &report->boots.items[i];

		if (dimension == BY_NODE || (dimension == BY_SITE && boot->site))
			group_for(report, groups, numbers,
				  dimension == BY_NODE ? boot->node : boot->site, dimension);
	}
}

static int order_groups(const void *first, const void *second)
{
	return strverscmp(((const struct group *)first)->name,
			  ((const struct group *)second)->name);
}

struct groups groups_by(const struct report *report, enum dimension dimension)
{
	const struct incident *incidents = report->incidents.items;
	size_t count = report->incidents.count;
	uint32_t *numbers = memory_zeroed(names_count(&report->names), sizeof(*numbers));
	struct groups groups = { .storage = memory_zeroed(count, sizeof(void *)) };
	size_t *next_places;

	add_quiet_groups(report, &groups, numbers, dimension);
	for (size_t i = 0; i < count; i++) {
		name_id key = key_of(report, &incidents[i], dimension);

		group_for(report, &groups, numbers, key, dimension)->count++;
	}
	next_places = memory_zeroed(groups.list.count + 1, sizeof(*next_places));
	for (size_t i = 0; i < groups.list.count; i++) {
		groups.list.items[i].incidents = groups.storage + next_places[i];
		next_places[i + 1] = next_places[i] + groups.list.items[i].count;
	}
	for (size_t i = 0; i < count; i++) {
		uint32_t number = numbers[key_of(report, &incidents[i], dimension)];

		groups.storage[next_places[number - 1]++] = &incidents[i];
	}
	free(next_places);
	free(numbers);
	ARRAY_SORT(groups.list, order_groups);
	return groups;
}

void groups_free(struct groups *groups)
{
	free(groups->list.items);
	free(groups->storage);
}

static int order_values(const void *a, const void *b)
{
	return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static uint64_t percentile(const value_array *sorted, size_t percent)
{
	return sorted->items[(sorted->count * percent + 99) / 100 - 1];
}

/* Frees the values. */
static struct spread spread_of(value_array *values)
{
	struct spread spread = { 0 };

	ARRAY_SORT(*values, order_values);
	if (values->count)
		spread = (struct spread){ values->count,          values->items[0],
					  percentile(values, 50), percentile(values, 90),
					  percentile(values, 99), percentile(values, 100) };
	free(values->items);
	return spread;
}

static void measure_times(const struct group *group, struct statistics *statistics)
{
	value_array decided = { 0 }, warned = { 0 }, reactions = { 0 };

	for (size_t i = 0; i < group->count; i++) {
		const struct incident *incident = group->incidents[i];

		if (incident_is_preemption(incident) && incident->decision->reaction_us)
			ARRAY_ADD(reactions, incident->decision->reaction_us);
		if (incident->outcome != OUTCOME_ANTICIPATED)
			continue;
		ARRAY_ADD(decided, incident->kills->at.mono_ns - incident->at->mono_ns);
		if (incident->warning)
			ARRAY_ADD(warned,
				  incident->kills->at.mono_ns - incident->warning->at.mono_ns);
	}
	statistics->decision_lead_ns = spread_of(&decided);
	statistics->warning_lead_ns = spread_of(&warned);
	statistics->reaction_us = spread_of(&reactions);
}

static void count(const struct incident *incident, struct statistics *statistics)
{
	statistics->outcomes[incident->outcome]++;
	statistics->preemptions += incident_is_preemption(incident);
	statistics->missed += incident->outcome >= OUTCOME_UNFORESEEN;
	statistics->kernel_events += incident->kill_count > 0;
	statistics->kernel_kills += incident->kill_count;
	statistics->loops += incident->loop_size > 0;
	if (incident->outcome == OUTCOME_ANTICIPATED) {
		statistics->saved_co_runners += incident->decision->co_runners;
		statistics->co_runners_killed += incident->co_runners_killed;
		statistics->same_victim += incident->same_victim;
	}
}

static double share(uint64_t part, uint64_t rest)
{
	return part + rest ? (double)part / (double)(part + rest) : NAN;
}

struct statistics statistics_of(const struct group *group)
{
	struct statistics statistics = { 0 };
	uint64_t anticipated, misterminated;

	for (size_t i = 0; i < group->count; i++)
		count(group->incidents[i], &statistics);
	measure_times(group, &statistics);
	anticipated = statistics.outcomes[OUTCOME_ANTICIPATED];
	misterminated = statistics.outcomes[OUTCOME_MISTERMINATED];
	statistics.saved_jobs_percent = 100 * share(statistics.saved_co_runners, misterminated);
	statistics.precision = share(anticipated, misterminated);
	statistics.recall = share(anticipated, statistics.outcomes[OUTCOME_UNFORESEEN]);
	statistics.victim_agreement =
		share(statistics.same_victim, anticipated - statistics.same_victim);
	return statistics;
}

struct statistics statistics_of_all(const struct report *report)
{
	struct groups all = groups_by(report, BY_NOTHING);
	struct statistics statistics = statistics_of(all.list.items);

	groups_free(&all);
	return statistics;
}

size_t report_node_count(const struct report *report)
{
	struct groups nodes = groups_by(report, BY_NODE);
	size_t count = nodes.list.count;

	groups_free(&nodes);
	return count;
}
