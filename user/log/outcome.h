/* SPDX-License-Identifier: BSD-2-Clause */
/* What a record means, given the ones before it in its domain. */
#pragma once

#include "log/record.h"

struct outcome {
	bool is_new_oom;   /* the first kill of a kernel OOM event */
	bool is_lost_race; /* ...for which the agent had not stood aside */
	bool needs_history;
	uint64_t history_from_ns; /* what is older belongs to an earlier incident */
};

/* The latest decision in each of the domains that had one lately. */
struct outcome_memory {
	struct decided {
		uint64_t path_hash;
		uint64_t incident;
		uint64_t mono_ns;
		uint64_t history_from_ns;
		uint64_t oom_id; /* of the last kernel kill since */
		enum event event;
		bool kernel_followed;
	} domains[32];
};

struct outcome outcome_of(struct outcome_memory *memory, const struct record *record);
