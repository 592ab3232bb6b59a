/* SPDX-License-Identifier: BSD-2-Clause */
/* Incidents in groups, and the figures for a group. Private to this folder. */
#pragma once

#include "report/model.h"

enum dimension {
	BY_NOTHING, /* one group of all */
	BY_SITE,
	BY_NODE,
	BY_DOMAIN,
	BY_TRIGGER,
	DIMENSION_COUNT
};

extern const char *const dimension_names[DIMENSION_COUNT];

/* Percentiles by nearest rank. */
struct spread {
	size_t count;
	uint64_t min, p50, p90, p99, max;
};

/* Ratios are NaN when there is nothing to divide by. */
struct statistics {
	uint64_t outcomes[OUTCOME_COUNT];
	uint64_t preemptions, missed;
	uint64_t saved_co_runners, co_runners_killed;
	uint64_t kernel_events, kernel_kills;
	uint64_t same_victim, loops;
	double saved_jobs_percent, precision, recall, victim_agreement;
	struct spread decision_lead_ns, warning_lead_ns, reaction_us;
};

struct group {
	const char *name;
	const struct incident **incidents; /* oldest first */
	size_t count;
};

/* In the order of their names. Nodes, sites and triggers without incidents are there too. */
struct groups {
	ARRAY(struct group) list;
	const struct incident **storage;
};

struct groups groups_by(const struct report *report, enum dimension dimension);
void groups_free(struct groups *groups);

struct statistics statistics_of(const struct group *group);
struct statistics statistics_of_all(const struct report *report);

size_t report_node_count(const struct report *report);
