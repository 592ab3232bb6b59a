// SPDX-License-Identifier: BSD-2-Clause
/*
 * Warnings can outnumber everything else, and matter only as the start of a lead time. Repeats
 * are merged into runs. Should even the runs pass a budget, those that led to nothing are dropped.
 */
#include "report/model.h"

#define LEAST_BUDGET 65536
#define MAX_STEPS_BACK 64

/* A warning comes before a sequel of the same moment. */
static int order_warnings(const void *first, const void *second)
{
	const struct warning *a = first, *b = second;

	return order_places(&a->at, &b->at) ?: ORDER(a->is_sequel, b->is_sequel)
					     ?: ORDER(a->at.incident, b->at.incident);
}

/* Whether `next` belongs to the same shortage: by its number if both have one, else by time. */
static bool leads_to(const struct report *report, const struct warning *run,
		     const struct place *next)
{
	if (run->is_sequel || !same_series(&run->at, next))
		return false;
	if (run->at.incident && next->incident)
		return run->at.incident == next->incident;
	return minus_u64(next->mono_ns, run->last_mono_ns) <= report->options.window_ns;
}

static void merge_runs(struct report *report)
{
	struct warning *warnings = report->warnings.items;
	size_t kept = 0;

	ARRAY_SORT(report->warnings, order_warnings);
	for (size_t i = 0; i < report->warnings.count; i++) {
		struct warning *run = kept ? &warnings[kept - 1] : NULL;

		if (run && !warnings[i].is_sequel && leads_to(report, run, &warnings[i].at))
			run->last_mono_ns = max_u64(run->last_mono_ns, warnings[i].last_mono_ns);
		else
			warnings[kept++] = warnings[i];
	}
	report->warnings.count = kept;
}

/* The last run of a domain stays, as its sequel may be yet to come. */
static void drop_fruitless_runs(struct report *report)
{
	struct warning *warnings = report->warnings.items;
	size_t count = report->warnings.count;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (warnings[i].is_sequel || i + 1 == count || warnings[i + 1].is_sequel ||
		    !same_series(&warnings[i].at, &warnings[i + 1].at))
			warnings[kept++] = warnings[i];
	report->warnings.count = kept;
}

void warnings_add(struct report *report, const struct warning *warning)
{
	size_t budget = max_u64(report->warning_budget, LEAST_BUDGET);

	if (report->warnings.count >= budget) {
		merge_runs(report);
		if (report->warnings.count > budget / 2)
			drop_fruitless_runs(report);
		report->warning_budget = 2 * report->warnings.count;
	}
	ARRAY_ADD(report->warnings, *warning);
}

void warnings_finish(struct report *report)
{
	merge_runs(report);
}

const struct warning *warnings_first_before(const struct report *report, const struct place *at)
{
	const struct warning *warnings = report->warnings.items;
	struct warning key = { .at = *at };
	const struct warning *first = NULL;
	size_t end;

	key.at.incident = UINT64_MAX;
	end = array_count_up_to(&key, warnings, report->warnings.count, sizeof(key),
				order_warnings);

	/* Earlier decisions of the same incident may lie between. */
	for (size_t steps = 0; end && steps < MAX_STEPS_BACK; steps++) {
		const struct warning *earlier = &warnings[--end];
		bool same_incident = at->incident && earlier->at.incident == at->incident &&
				     same_series(&earlier->at, at);

		if ((same_incident || !steps) && leads_to(report, earlier, at))
			first = earlier;
		if (!same_incident)
			break;
	}
	return first;
}
