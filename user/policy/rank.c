// SPDX-License-Identifier: BSD-2-Clause
#include "policy/rank.h"

#include <math.h>
#include <string.h>

/* Size breaks the tie when nothing grows, and stays below any leak that could fill a domain. */
#define SIZE_WEIGHT (1.0 / 4096)

static const double priority_divisors[PRIORITY_COUNT] = {
	[PRIORITY_UNSET] = 1, [PRIORITY_LOW] = 1e-4, [PRIORITY_NORMAL] = 1,
	[PRIORITY_HIGH] = 10, [PRIORITY_MAX] = 100,
};

static double mebibytes(uint64_t bytes)
{
	return (double)bytes / MIB;
}

static double at_least_one(double value)
{
	return value > 1 ? value : 1;
}

static void add_term(struct badness_terms *terms, const char *name, double factor)
{
	terms->terms[terms->count].name = name;
	terms->terms[terms->count++].factor = factor;
}

/* Every weight is mild, so that it chooses among growing jobs and never outweighs the growth. */
static void add_blame(struct badness_terms *terms, const struct job *job, uint64_t limit_bytes)
{
	double freed_share = (double)job->freed_bytes / at_least_one((double)limit_bytes);
	double work_minutes = ((double)job->age_ms + (double)job->cpu_ms) / 60000;

	add_term(terms, "cause",
		 mebibytes(job->growth_bytes) + mebibytes(job->freed_bytes) * SIZE_WEIGHT);
	add_term(terms, "relief", 0.5 + 2 * fmin(freed_share, 0.25));
	add_term(terms, "work", 1 / (1 + log2(1 + work_minutes) / 16));
	add_term(terms, "dependants", 1 / (1 + log2(1.0 + job->dependants) / 8));
	add_term(terms, "oom_score_adj", exp2(job->oom_score_adj / 1000.0));
}

static void add_lesser_evil(struct badness_terms *terms, const struct job *job)
{
	add_term(terms, "memory", mebibytes(job->freed_bytes));
	add_term(terms, "faults", 1.0 + job->faults_per_s);
	add_term(terms, "cpu", 1 / at_least_one(log10(at_least_one((double)job->cpu_ms))));
	add_term(terms, "dependants", 1 / (1.0 + job->dependants));
	add_term(terms, "age", 1 / at_least_one((double)job->age_ms / 1000));
}

static double share_bytes(const struct job *job, const struct rank_context *context)
{
	if (job->share_bytes)
		return (double)job->share_bytes;
	return at_least_one((double)context->limit_bytes / at_least_one(context->job_count));
}

double rank_kernel_score(uint64_t size_bytes, int32_t oom_score_adj, uint64_t limit_bytes)
{
	return mebibytes(size_bytes) + mebibytes(limit_bytes) * oom_score_adj / 1000;
}

struct badness_terms rank_terms(const struct job *job, const struct rank_context *context)
{
	struct badness_terms terms = { 0 };

	switch (context->policy) {
	case POLICY_LESSER_EVIL:
		add_lesser_evil(&terms, job);
		break;
	case POLICY_SIZE:
		add_term(&terms, "size", mebibytes(job->freed_bytes));
		break;
	case POLICY_OVERUSE:
		add_term(&terms, "overuse", (double)job->freed_bytes / share_bytes(job, context));
		break;
	case POLICY_GROWTH:
		add_term(&terms, "growth", mebibytes(job->growth_bytes));
		break;
	case POLICY_KERNEL:
		/* The score can be negative, where a priority would work backwards. */
		add_term(&terms, "oom_score",
			 rank_kernel_score(job->kernel_size_bytes, job->oom_score_adj,
					   context->limit_bytes));
		return terms;
	default:
		add_blame(&terms, job, context->limit_bytes);
	}
	add_term(&terms, "priority", 1 / priority_divisors[job->priority]);
	return terms;
}

static bool dies_before(const struct job *a, const struct job *b)
{
	if (shield_tier(a->shield) != shield_tier(b->shield))
		return shield_tier(a->shield) < shield_tier(b->shield);
	if (a->badness != b->badness)
		return a->badness > b->badness;
	if (a->freed_bytes != b->freed_bytes)
		return a->freed_bytes > b->freed_bytes;
	return a->pid > b->pid;
}

/* Shell sort, because qsort() may allocate. */
static void sort_jobs(struct job *jobs, size_t count)
{
	static const size_t gaps[] = { 132, 57, 23, 10, 4, 1 };

	for (const size_t *gap = gaps; gap < gaps + COUNT_OF(gaps); gap++) {
		for (size_t next = *gap; next < count; next++) {
			struct job moved = jobs[next];
			size_t place = next;

			for (; place >= *gap && dies_before(&moved, &jobs[place - *gap]);
			     place -= *gap)
				jobs[place] = jobs[place - *gap];
			jobs[place] = moved;
		}
	}
}

void rank_jobs(struct job *jobs, size_t count, const struct rank_context *context)
{
	for (struct job *job = jobs; job < jobs + count; job++) {
		struct badness_terms terms = rank_terms(job, context);

		job->badness = 1;
		for (size_t i = 0; i < terms.count; i++)
			job->badness *= terms.terms[i].factor;
	}
	sort_jobs(jobs, count);
}
