// SPDX-License-Identifier: BSD-2-Clause
/* Whether the agent was in dry-run, enforcing or absent when the kernel killed. */
#include "report/model.h"

/* Within one moment: a stop, then the start that follows it, then that agent's decisions. */
static int rank_in_moment(const struct mode_change *change)
{
	return change->mode == MODE_ABSENT ? 0 : change->is_start ? 1 : 2;
}

static int order_changes(const void *first, const void *second)
{
	const struct mode_change *a = first, *b = second;

	return ORDER(a->boot, b->boot) ?: ORDER(a->mono_ns, b->mono_ns)
				       ?: ORDER(rank_in_moment(a), rank_in_moment(b));
}

/* For a node whose start record has been rotated away and that never decided anything. */
static enum mode usual_mode(const struct report *report)
{
	for (size_t i = 0; i < report->mode_changes.count; i++)
		if (report->mode_changes.items[i].mode == MODE_ENFORCING)
			return MODE_ENFORCING;
	for (size_t i = 0; i < report->mode_changes.count; i++)
		if (report->mode_changes.items[i].mode == MODE_DRY_RUN)
			return MODE_DRY_RUN;
	return MODE_ENFORCING;
}

static bool shows_mode(const struct mode_change *change)
{
	return change && change->mode >= MODE_DRY_RUN;
}

static bool within_agent_log(const struct report *report, const struct place *at)
{
	const struct boot *boot = &report->boots.items[at->boot];

	return at->mono_ns >= boot->first_mono_ns &&
	       minus_u64(at->mono_ns, boot->last_mono_ns) <= report->options.window_ns;
}

static void assign(const struct report *report, struct kill *kill, enum mode usual)
{
	const struct mode_change *changes = report->mode_changes.items;
	struct mode_change key = { .boot = kill->at.boot, .mono_ns = kill->at.mono_ns };
	size_t count = report->mode_changes.count;
	size_t end = array_count_up_to(&key, changes, count, sizeof(key), order_changes);
	const struct mode_change *before =
		end && changes[end - 1].boot == key.boot ? &changes[end - 1] : NULL;
	const struct mode_change *after =
		end < count && changes[end].boot == key.boot ? &changes[end] : NULL;
	bool stopped = before && before->mode == MODE_ABSENT && before->mono_ns < key.mono_ns;

	kill->run = before ? before->run : 0;
	if (kill->mode)
		return;
	if (stopped || (kill->file && !within_agent_log(report, &kill->at)))
		kill->mode = MODE_ABSENT;
	else if (shows_mode(before))
		kill->mode = before->mode;
	else if (shows_mode(after) && !after->is_start)
		kill->mode = after->mode;
	else
		kill->mode = usual;
}

void periods_assign(struct report *report)
{
	enum mode usual = usual_mode(report);
	uint32_t run = 0;

	ARRAY_SORT(report->mode_changes, order_changes);
	for (size_t i = 0; i < report->mode_changes.count; i++) {
		struct mode_change *change = &report->mode_changes.items[i];

		if (i && change[-1].boot != change->boot)
			run = 0;
		run += change->is_start;
		change->run = run;
	}
	for (size_t i = 0; i < report->kills.count; i++)
		assign(report, &report->kills.items[i], usual);
}
