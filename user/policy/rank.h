/* SPDX-License-Identifier: BSD-2-Clause */
/* Badness and kill order, from a job's facts alone. */
#pragma once

#include "policy/job.h"

#define BADNESS_MAX_TERMS 6

/* Badness is the product of its terms. */
struct badness_terms {
	size_t count;
	struct {
		const char *name;
		double factor;
	} terms[BADNESS_MAX_TERMS];
};

struct rank_context {
	enum policy policy;
	uint64_t limit_bytes;
	uint32_t job_count; /* candidates in the domain: without a rule, each has an equal share */
};

/* oom_badness(), in MiB. */
double rank_kernel_score(uint64_t size_bytes, int32_t oom_score_adj, uint64_t limit_bytes);

struct badness_terms rank_terms(const struct job *job, const struct rank_context *context);

/* Sets each job's badness and sorts them into kill order, whatever order they came in. */
void rank_jobs(struct job *jobs, size_t count, const struct rank_context *context);
