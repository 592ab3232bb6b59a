/* SPDX-License-Identifier: BSD-2-Clause */
/* The JSON that the log, `events` and `status --json` have in common; see docs/log-format.md. */
#pragma once

#include "base/json.h"
#include "log/record.h"

#define LOG_VERSION 1

/* Opens a record with `v`, `time`, `mono_ns` and `event`; `origin`, if any, holds more members. */
void json_begin_record(struct text *text, const char *event, uint64_t mono_ns, uint64_t real_ns,
		       const char *origin);

/* Closes it and ends the line. */
void json_end_record(struct text *text);

/* One object. */
void json_add_job(struct text *text, const char *key, const struct job *job, const char *cgroup);

/* These add members to the open object. */
void json_add_job_members(struct text *text, const struct job *job, const char *cgroup);
void json_add_domain(struct text *text, const struct record_domain *domain);
void json_add_degraded(struct text *text, uint32_t degraded);
