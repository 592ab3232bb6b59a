/* SPDX-License-Identifier: BSD-2-Clause */
/* What the agent puts in the flight recorder. Without a recording every call does nothing. */
#pragma once

#include "base/text.h"
#include "log/outcome.h"
#include "recorder/layout.h"

int flight_open(const struct settings *settings, const char *boot_id, struct text *problem);
void flight_describe_agent(const struct settings *settings);

/* `line` ends in its newline. */
void flight_event(const struct record *record, const struct outcome *outcome,
		  const struct text *line, const char *summary);

/* Keeps the sample if it tells something new, or if it is the one that a decision was made on. */
void flight_sample(uint64_t mono_ns, const struct record_domain *domain,
		   const struct record_job *jobs, size_t job_count, bool is_decisive);

void flight_hold(uint64_t mono_ns, const struct oomward_hold *hold);
void flight_totals(const struct hook_totals *totals);

/* These two are open to any thread. The header is NULL without a recording. */
void flight_count_dropped(uint64_t count);
const struct recording_header *flight_header(void);
