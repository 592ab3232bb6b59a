// SPDX-License-Identifier: BSD-2-Clause
#include "report/verdict.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *counted_string(char *buffer, size_t capacity, uint64_t count, const char *noun)
{
	const char *plural = noun[strlen(noun) - 1] == 's' ? "es" : "s";

	snprintf(buffer, capacity, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : plural);
	return buffer;
}

static void add_dry_run(struct text *text, const struct statistics *all)
{
	uint64_t anticipated = all->outcomes[OUTCOME_ANTICIPATED];
	uint64_t misterminated = all->outcomes[OUTCOME_MISTERMINATED];
	uint64_t unforeseen = all->outcomes[OUTCOME_UNFORESEEN];

	if (anticipated + unforeseen)
		text_addf(text, "Enforcing would have headed off %" PRIu64 " of %s.\n", anticipated,
			  COUNTED(anticipated + unforeseen, "kernel OOM event"));
	if (anticipated)
		text_addf(text,
			  "It would have shielded %s, of which the kernel really killed %" PRIu64
			  ".\n",
			  COUNTED(all->saved_co_runners, "co-running job"), all->co_runners_killed);
	if (misterminated)
		text_addf(text, "Enforcing would have killed %s that the kernel let live.\n",
			  COUNTED(misterminated, "job"));
	else if (anticipated)
		text_add(text, "No decision was a false alarm.\n");
	if (all->outcomes[OUTCOME_PENDING])
		text_addf(text, "The logs end too soon to judge %s.\n",
			  COUNTED(all->outcomes[OUTCOME_PENDING], "decision"));
}

static void add_enforcing(struct text *text, const struct statistics *all)
{
	uint64_t killed = all->outcomes[OUTCOME_KILLED];
	uint64_t lost = all->outcomes[OUTCOME_LOST_RACE];

	if (lost)
		text_addf(text, "While enforcing, oomward killed %s and lost %s to the kernel.\n",
			  COUNTED(killed, "job"), COUNTED(lost, "race"));
	else if (killed)
		text_addf(text,
			  "While enforcing, oomward killed %s and lost no race to the kernel.\n",
			  COUNTED(killed, "job"));
	if (all->loops)
		text_addf(text, "In %s, something kept restarting the victim.\n",
			  COUNTED(all->loops, "respawn loop"));
}

static void add_rest(struct text *text, const struct report *report, const struct statistics *all)
{
	if (all->outcomes[OUTCOME_DEFERRED])
		text_addf(text,
			  "oomward left %s to the kernel, as there was nobody else to save.\n",
			  COUNTED(all->outcomes[OUTCOME_DEFERRED], "shortage"));
	if (all->outcomes[OUTCOME_NO_VICTIM])
		text_addf(text, "In %s, no job could usefully be killed.\n",
			  COUNTED(all->outcomes[OUTCOME_NO_VICTIM], "shortage"));
	if (all->outcomes[OUTCOME_UNWATCHED])
		text_addf(text, "The kernel had %s with no agent watching.\n",
			  COUNTED(all->outcomes[OUTCOME_UNWATCHED], "OOM event"));
	if (all->outcomes[OUTCOME_FORCED])
		text_addf(text, "SysRq forced %s; that is no shortage.\n",
			  COUNTED(all->outcomes[OUTCOME_FORCED], "OOM event"));
	if (!report->records && all->outcomes[OUTCOME_UNWATCHED])
		text_add(text, "To learn what enforcing would change, log a while with "
			       "'oomward run --dry-run'.\n");
}

void verdict_add(struct text *text, const struct report *report, const struct statistics *all)
{
	if (!report->incidents.count)
		text_add(
			text,
			report->records
				? "Nothing ran out of memory, so enforcing would have changed nothing.\n"
				: "The input holds no OOM kill and no agent record.\n");
	add_dry_run(text, all);
	add_enforcing(text, all);
	add_rest(text, report, all);
	if (report->dropped_records || report->skipped_lines)
		text_addf(text, "The figures may be low: %s dropped, %s unreadable.\n",
			  COUNTED(report->dropped_records, "record"),
			  COUNTED(report->skipped_lines, "line"));
}
