// SPDX-License-Identifier: BSD-2-Clause
#include "top/tables.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "policy/workload.h"
#include "schema/names.h"

#define WIDE_FROM_COLUMNS 110
#define DANGER_FROM_FULLNESS 0.95
#define NOTICEABLE_PRESSURE_PERCENT 10

const char *const order_names[ORDER_COUNT] = { "kill", "size", "growth", "faults", "age" };

const char *figure_string(char buffer[static 16], double value)
{
	double size = fabs(value);

	if (size == 0 || (size >= 99.95 && size < 1e7))
		snprintf(buffer, 16, "%.0f", value);
	else
		snprintf(buffer, 16, size >= 0.001 && size < 1e7 ? "%.3g" : "%.1e", value);
	return buffer;
}

const char *domain_title(const struct live_domain *domain)
{
	return strcmp(domain->path, "/") ? domain->path : "the machine";
}

static bool is_wide(const struct canvas *canvas)
{
	return canvas->columns >= WIDE_FROM_COLUMNS;
}

static const char *plural(uint64_t count, const char *ending)
{
	return count == 1 ? "" : ending;
}

static void draw_totals(struct canvas *canvas, const struct live *live)
{
	const struct oomward_totals *totals = &live->follower.status.totals;
	enum event kind = live->settings.dry_run ? EVENT_WOULD_PREEMPT : EVENT_PREEMPT;
	uint64_t decisions = 0;

	if (live->follower.error)
		return;
	for (size_t trigger = 0; trigger < TRIGGER_COUNT; trigger++)
		decisions += totals->events[kind][trigger];
	canvas_add(canvas, INK_PLAIN, ", %" PRIu64 " %s%s", decisions,
		   live->settings.dry_run ? "decision" : "kill", plural(decisions, "s"));
	if (!live->settings.dry_run)
		canvas_add(canvas, totals->lost_races ? INK_DANGER : INK_PLAIN,
			   ", %" PRIu64 " lost race%s", totals->lost_races,
			   plural(totals->lost_races, "s"));
}

void draw_agent(struct canvas *canvas, const struct live *live)
{
	const struct settings *settings = &live->settings;
	const char *separator = "Degraded: ";

	canvas_add(canvas, INK_STRONG,
		   "oomward on %s: ", settings_string(settings, settings->node, 0) ?: "");
	canvas_add(canvas, settings->dry_run ? INK_WARNING : INK_GOOD,
		   settings->dry_run ? "dry-run" : "enforcing");
	canvas_add(canvas, INK_PLAIN, ", %" PRId64 " processes",
		   (int64_t)live->controls.task_count);
	draw_totals(canvas, live);
	canvas_add(canvas, INK_PLAIN, ", %" PRIu64 " hold%s", (uint64_t)live->controls.holds,
		   plural(live->controls.holds, "s"));
	canvas_end_line(canvas);
	if (!live->controls.degraded)
		return;
	for (size_t bit = 0; bit < DEGRADED_COUNT; bit++) {
		if (live->controls.degraded & 1U << bit) {
			canvas_add(canvas, INK_WARNING, "%s%s", separator, degradation_names[bit]);
			separator = ", ";
		}
	}
	canvas_end_line(canvas);
}

static int bar_width(const struct canvas *canvas)
{
	return is_wide(canvas) ? 24 : canvas->columns >= 80 ? 12 : 0;
}

static void draw_domain_figures(struct canvas *canvas, const enum ink inks[static 5],
				const char *const texts[static 5])
{
	static const int widths[] = { 5, 9, 9, 9, 8 };

	for (size_t i = 0; i < COUNT_OF(widths); i++)
		canvas_cell(canvas, inks[i], widths[i], FIT_RIGHT, texts[i]);
	canvas_add(canvas, INK_PLAIN, "  ");
}

void draw_domain_heading(struct canvas *canvas, size_t shown_count, size_t count)
{
	static const enum ink inks[] = { INK_HEADING, INK_HEADING, INK_HEADING, INK_HEADING,
					 INK_HEADING };

	canvas_move_to(canvas, canvas->column + bar_width(canvas));
	draw_domain_figures(canvas, inks,
			    (const char *[]){ "FULL", "USED", "LIMIT", "PRESSURE", "LEFT" });
	canvas_add(canvas, INK_HEADING, "DOMAIN");
	if (shown_count < count)
		canvas_add(canvas, INK_FAINT, " (%zu of %zu)", shown_count, count);
	canvas_end_line(canvas);
}

static enum ink fullness_ink(const struct live *live, const struct live_domain *domain)
{
	const struct record_domain *figures = &domain->figures;

	if (live_fullness(domain) >= DANGER_FROM_FULLNESS || figures->stall_ms)
		return INK_DANGER;
	if (figures->unreclaimable_bytes >=
	    amount_bytes(live->settings.warn_at, figures->limit_bytes))
		return INK_WARNING;
	return INK_GOOD;
}

static const char *time_left_string(char buffer[static 24], const struct record_domain *figures)
{
	if (figures->stall_ms)
		return "stalled";
	if (!figures->time_left_ms)
		return "-";
	return duration_string(buffer, 24, figures->time_left_ms * MILLISECOND_NS);
}

void draw_domain(struct canvas *canvas, const struct live *live, const struct live_domain *domain)
{
	const struct record_domain *figures = &domain->figures;
	bool is_near = figures->stall_ms ||
		       (figures->time_left_ms &&
			figures->time_left_ms * MILLISECOND_NS < live->settings.warn_before_ns);
	bool is_pressed = domain->pressure.some_percent >= NOTICEABLE_PRESSURE_PERCENT;
	enum ink ink = fullness_ink(live, domain);
	char full[16], pressure[16] = "-", left[24], note[16] = "";

	snprintf(full, sizeof(full), "%.0f%%", fmin(100 * live_fullness(domain), 999));
	if (domain->pressure.known)
		snprintf(pressure, sizeof(pressure), "%.0f%%", domain->pressure.some_percent);
	if (domain->bound != BOUND_MAX)
		snprintf(note, sizeof(note), " (%s)", bound_names[domain->bound]);

	canvas_bar(canvas, ink, bar_width(canvas), live_fullness(domain),
		   (double)figures->usage_bytes / (double)max_u64(figures->limit_bytes, 1));
	draw_domain_figures(canvas,
			    (enum ink[]){ ink, INK_PLAIN, INK_PLAIN,
					  is_pressed ? INK_WARNING : INK_PLAIN,
					  is_near ? INK_DANGER : INK_PLAIN },
			    (const char *[]){ full, SIZE_TEXT(figures->unreclaimable_bytes),
					      SIZE_TEXT(figures->limit_bytes), pressure,
					      time_left_string(left, figures) });
	canvas_add_path(canvas, INK_PLAIN, (int)strlen(note), domain->path);
	canvas_add(canvas, INK_FAINT, "%s", note);
	canvas_end_line(canvas);
}

void draw_ranking_title(struct canvas *canvas, const struct live_domain *domain,
			const struct live_ranking *ranking, enum job_order order)
{
	const struct decision *decision = &ranking->decision;
	char rest[128];
	struct text text = text_in(rest, sizeof(rest));

	if (order == ORDER_KILL)
		text_addf(&text, " in kill order (%s)", policy_names[decision->context.policy]);
	else
		text_addf(&text, " by %s", order_names[order]);
	if (decision->verdict == VERDICT_DEFER)
		text_add(&text, "; nobody to save");
	if (decision->verdict == VERDICT_NO_VICTIM)
		text_add(&text, "; none would be killed");
	canvas_add(canvas, INK_PLAIN, "Jobs of ");
	canvas_add_path(canvas, INK_STRONG, (int)text.length, domain_title(domain));
	canvas_add(canvas, INK_PLAIN, "%s", rest);
	canvas_end_line(canvas);
}

enum job_column {
	COLUMN_RANK,
	COLUMN_PID,
	COLUMN_NAME,
	COLUMN_PROCESSES,
	COLUMN_SIZE,
	COLUMN_GROWTH,
	COLUMN_FAULTS,
	COLUMN_AGE,
	COLUMN_BADNESS,
	COLUMN_COUNT
};

static const struct {
	const char *title;
	int width;
	int from_columns; /* it is left out of anything narrower */
} job_columns[COLUMN_COUNT] = {
	{ "#", 3, 0 },        { "PID", 7, 0 },
	{ "NAME", 15, 0 },    { "PROCS", 5, WIDE_FROM_COLUMNS },
	{ "SIZE", 8, 0 },     { "GROWTH", 8, 0 },
	{ "FAULT/S", 7, 80 }, { "AGE", 7, 70 },
	{ "BADNESS", 7, 0 },
};

static void draw_job_cells(struct canvas *canvas, enum ink ink, const char *const *texts)
{
	for (size_t i = 0; i < COLUMN_COUNT; i++) {
		if (canvas->columns < job_columns[i].from_columns)
			continue;
		canvas_cell(canvas, ink, job_columns[i].width,
			    i == COLUMN_NAME ? FIT_LEFT : FIT_RIGHT,
			    texts ? texts[i] : job_columns[i].title);
		canvas_add(canvas, ink, " ");
	}
}

void draw_job_heading(struct canvas *canvas)
{
	draw_job_cells(canvas, INK_HEADING, NULL);
	canvas_add(canvas, INK_HEADING, "WHERE");
	canvas_end_line(canvas);
}

static const char *count_string(char buffer[static 16], uint32_t count)
{
	snprintf(buffer, 16, "%u", count);
	return buffer;
}
#define COUNT_TEXT(count) count_string((char[16]){ 0 }, count)

/* Its workload, or else its cgroup as seen from the domain. */
static void draw_place(struct canvas *canvas, enum ink ink, const struct snapshot *snapshot,
		       const struct job *job)
{
	const char *cgroup = SNAPSHOT_PATH(snapshot, job->cgroup_index);
	const char *below = cgroup + strlen(SNAPSHOT_PATH(snapshot, snapshot->domain_index));
	const char *label = WORKLOAD_LABEL(cgroup);

	if (*label)
		canvas_add(canvas, ink, "%s", label);
	else
		canvas_add_path(canvas, ink, 0, *below == '/' && below[1] ? below + 1 : cgroup);
}

void draw_job(struct canvas *canvas, const struct live_ranking *ranking, const struct job *job)
{
	uint32_t rank = (uint32_t)(job - ranking->decision.jobs) + 1;
	bool is_candidate = shield_tier(job->shield) != TIER_NEVER;
	enum ink ink = !is_candidate ? INK_FAINT : rank == 1 ? INK_STRONG : INK_PLAIN;

	draw_job_cells(canvas, ink,
		       (const char *[COLUMN_COUNT]){
			       is_candidate ? COUNT_TEXT(rank) : "-",
			       COUNT_TEXT(job->pid),
			       job->comm,
			       COUNT_TEXT(job->processes),
			       SIZE_TEXT(job->freed_bytes),
			       job->growth_bytes >= KIB ? SIZE_TEXT(job->growth_bytes) : "-",
			       COUNT_TEXT(job->faults_per_s),
			       DURATION_TEXT(job->age_ms * MILLISECOND_NS),
			       is_candidate ? FIGURE_TEXT(job->badness) : "never",
		       });
	if (job->shield)
		canvas_add(canvas, is_candidate ? INK_WARNING : ink, "%s%s",
			   shield_names[job->shield], is_wide(canvas) ? ", " : "");
	if (!job->shield || is_wide(canvas))
		draw_place(canvas, ink, &ranking->snapshot, job);
	canvas_end_line(canvas);
}

static enum ink event_ink(const char *name)
{
	static const enum ink inks[EVENT_COUNT] = {
		[EVENT_START] = INK_FAINT,        [EVENT_STOP] = INK_FAINT,
		[EVENT_DEGRADED] = INK_WARNING,   [EVENT_WARN] = INK_WARNING,
		[EVENT_PREEMPT] = INK_STRONG,     [EVENT_WOULD_PREEMPT] = INK_STRONG,
		[EVENT_ESCALATE] = INK_STRONG,    [EVENT_NO_VICTIM] = INK_DANGER,
		[EVENT_KERNEL_KILL] = INK_DANGER,
	};

	for (size_t event = 0; event < EVENT_COUNT; event++)
		if (!strcmp(name, event_names[event]))
			return inks[event];
	return INK_PLAIN;
}

void draw_event(struct canvas *canvas, const struct followed_event *followed, int max_lines)
{
	uint64_t now_ns = real_ns_at(clock_mono_ns());
	time_t seconds = (time_t)(followed->real_ns / SECOND_NS);
	bool is_old = minus_u64(now_ns, followed->real_ns) > 20 * 3600 * SECOND_NS;
	char time[16];
	struct tm local;

	strftime(time, sizeof(time), is_old ? "%b %e" : "%T", localtime_r(&seconds, &local));
	canvas_cell(canvas, INK_FAINT, 9, FIT_LEFT, time);
	canvas_wrap(canvas, event_ink(followed->event.name), max_lines, followed->event.summary);
}
