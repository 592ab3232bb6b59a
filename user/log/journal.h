/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The agent's one way out: the log, standard error, the kernel log, cgroup attributes and the
 * recorder. One thread calls all of this. Between open and close nothing allocates or blocks.
 */
#pragma once

#include "log/record.h"

/* Opens the outputs and starts their threads; on failure `problem` says what to do. */
struct text;
int journal_open(const struct settings *settings, uint32_t *degraded, struct text *problem);

/* Takes up the log's path and names from `settings`, and reopens it for logrotate. */
void journal_reopen(const struct settings *settings);

void journal_write(const struct record *record);

/* These go to the recorder alone. */
void journal_sample(uint64_t mono_ns, const struct record_domain *domain,
		    const struct record_job *jobs, size_t job_count);
void journal_hold(uint64_t mono_ns, uint64_t domain_id, uint32_t pid, uint64_t held_ns);
void journal_totals(const struct hook_totals *totals);

/* Waits at most a second for what is queued. */
void journal_close(void);
