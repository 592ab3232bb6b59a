/* SPDX-License-Identifier: BSD-2-Clause */
/* The recorded candidates of each preemption, ranked again. Private to this folder. */
#pragma once

#include "policy/rank.h"
#include "report/model.h"

struct change {
	const struct incident *incident;
	const struct candidate *victim; /* NULL if every recorded candidate would be protected */
};

struct what_if {
	size_t compared;
	size_t without_facts;         /* decisions that record too little to rank */
	ARRAY(struct change) changes; /* the caller frees its items */
};

static inline bool what_if_is_asked(const struct report *report)
{
	return report->options.what_if_policy || report->options.what_if_settings;
}

struct what_if what_if_run(const struct report *report);

/* As the agent ranked for this decision. */
struct rank_context decision_rank_context(const struct decision *decision);
