// SPDX-License-Identifier: BSD-2-Clause
#include "top/screen.h"

#include <errno.h>
#include <stdlib.h>

#include "top/explanation.h"

#define PAGE_ROWS 10
#define LINES_PER_EVENT 3
#define PRINTED_EVENTS 10
/* The headings and titles, and the blank lines above them. */
#define DOMAIN_FRAME_ROWS 2
#define JOB_FRAME_ROWS 3
#define EVENT_FRAME_ROWS 2

static uint64_t sort_key(const struct job *job, enum job_order order)
{
	const uint64_t keys[ORDER_COUNT] = { [ORDER_SIZE] = job->freed_bytes,
					     [ORDER_GROWTH] = job->growth_bytes,
					     [ORDER_FAULTS] = job->faults_per_s,
					     [ORDER_AGE] = job->age_ms };

	return keys[order];
}

/* The largest first; equals stay in kill order. */
static int compare_jobs(const void *left, const void *right, void *order)
{
	const struct job *a = *(const struct job *const *)left,
			 *b = *(const struct job *const *)right;
	uint64_t a_key = sort_key(a, *(enum job_order *)order);
	uint64_t b_key = sort_key(b, *(enum job_order *)order);

	return a_key != b_key ? (a_key > b_key ? -1 : 1) : (a > b) - (a < b);
}

static void sort_jobs(struct screen *screen)
{
	for (size_t i = 0; i < screen->job_count; i++)
		screen->jobs[i] = &screen->ranking.decision.jobs[i];
	qsort_r(screen->jobs, screen->job_count, sizeof(const struct job *), compare_jobs,
		&screen->order);
}

static size_t find_chosen_domain(const struct screen *screen)
{
	const struct live *live = &screen->live;
	size_t fullest = 0;

	for (size_t i = 0; i < live->domain_count; i++) {
		if (live->domains[i].handle.id == screen->chosen_id)
			return i;
		if (live_fullness(&live->domains[i]) > live_fullness(&live->domains[fullest]))
			fullest = i;
	}
	return fullest;
}

static size_t find_chosen_job(const struct screen *screen)
{
	for (size_t i = 0; i < screen->job_count; i++)
		if (screen->jobs[i]->pid == screen->chosen_pid)
			return i;
	return 0;
}

static int rank_chosen_domain(struct screen *screen)
{
	int error;

	screen->job_count = 0;
	if (!screen->live.domain_count)
		return 0;
	screen->domain_index = find_chosen_domain(screen);
	error = live_rank(&screen->live, &screen->live.domains[screen->domain_index], 0,
			  &screen->ranking);
	screen->job_count = error ? 0 : screen->ranking.decision.job_count;
	sort_jobs(screen);
	return error == -ENOENT ? 0 : error;
}

/* Attaching afresh each time follows the agent through reloads and restarts. */
bool screen_refresh(struct screen *screen)
{
	struct text problem = text_in(screen->problem, sizeof(screen->problem));
	int error;

	if (screen->is_attached)
		live_detach(&screen->live);
	screen->is_attached = !live_attach(&screen->live, &problem);
	if (!screen->is_attached || screen->explained_pid)
		return screen->is_attached;
	error = live_list_domains(&screen->live) ?: rank_chosen_domain(screen);
	if (error)
		text_add(&problem, live_strerror(error));
	return !error;
}

static size_t moved(size_t index, int steps, size_t count)
{
	return steps < 0 ? minus_u64(index, (size_t)-steps)
			 : min_u64(index + (size_t)steps, count - 1);
}

static void step(struct screen *screen, int steps)
{
	const struct live *live = &screen->live;

	if (screen->explained_pid) {
		screen->explanation_scroll =
			(int)moved((size_t)screen->explanation_scroll, steps, INT_MAX);
	} else if (screen->is_among_jobs && screen->job_count) {
		screen->chosen_pid =
			screen->jobs[moved(find_chosen_job(screen), steps, screen->job_count)]->pid;
	} else if (!screen->is_among_jobs && live->domain_count) {
		screen->chosen_id =
			live->domains[moved(screen->domain_index, steps, live->domain_count)]
				.handle.id;
		screen->chosen_pid = 0;
		rank_chosen_domain(screen);
	}
}

/* The domain must not change under someone who is choosing among its jobs. */
static void enter_jobs(struct screen *screen)
{
	screen->is_among_jobs = true;
	if (screen->live.domain_count)
		screen->chosen_id = screen->live.domains[screen->domain_index].handle.id;
}

static void go_in(struct screen *screen)
{
	if (!screen->is_among_jobs) {
		enter_jobs(screen);
	} else if (screen->job_count) {
		screen->explained_pid = screen->jobs[find_chosen_job(screen)]->pid;
		screen->explanation_scroll = 0;
	}
}

static void go_back(struct screen *screen)
{
	if (screen->explained_pid)
		screen->explained_pid = 0;
	else if (screen->is_among_jobs)
		screen->is_among_jobs = false;
	else
		screen->chosen_id = screen->chosen_pid = 0;
	screen_refresh(screen);
}

void screen_act(struct screen *screen, enum action action)
{
	static const int steps[] = { [ACTION_UP] = -1,
				     [ACTION_DOWN] = 1,
				     [ACTION_PAGE_UP] = -PAGE_ROWS,
				     [ACTION_PAGE_DOWN] = PAGE_ROWS };

	if (*screen->problem)
		return;
	if (action <= ACTION_PAGE_DOWN) {
		step(screen, steps[action]);
	} else if (action == ACTION_BACK || screen->explained_pid ||
		   (action == ACTION_SWITCH && screen->is_among_jobs)) {
		go_back(screen);
	} else if (action == ACTION_SORT) {
		screen->order = (screen->order + 1) % ORDER_COUNT;
		sort_jobs(screen);
	} else {
		go_in(screen);
	}
}

/* The part of a list that is in sight. */
struct window {
	size_t first, end;
};

static struct window window_around(size_t index, size_t count, size_t rows)
{
	size_t first = min_u64(minus_u64(index, rows / 2), minus_u64(count, rows));

	return (struct window){ first, min_u64(first + rows, count) };
}

static void draw_domains(const struct screen *screen, struct canvas *canvas, size_t rows)
{
	const struct live *live = &screen->live;
	struct window window = window_around(screen->domain_index, live->domain_count, rows);

	canvas_end_line(canvas);
	canvas_move_to(canvas, 1);
	draw_domain_heading(canvas, window.end - window.first, live->domain_count);
	for (size_t i = window.first; i < window.end; i++) {
		canvas_add(canvas, INK_STRONG, i == screen->domain_index ? ">" : " ");
		canvas->is_selected = screen->is_interactive && !screen->is_among_jobs &&
				      i == screen->domain_index;
		draw_domain(canvas, live, &live->domains[i]);
	}
}

static void draw_jobs(const struct screen *screen, struct canvas *canvas, size_t rows)
{
	size_t chosen = find_chosen_job(screen);
	struct window window = window_around(chosen, screen->job_count, rows);

	canvas_end_line(canvas);
	if (!screen->job_count) {
		canvas_add(canvas, INK_FAINT, "It has no process.");
		canvas_end_line(canvas);
		return;
	}
	draw_ranking_title(canvas, &screen->live.domains[screen->domain_index], &screen->ranking,
			   screen->order);
	draw_job_heading(canvas);
	for (size_t i = window.first; i < window.end; i++) {
		canvas->is_selected = screen->is_among_jobs && i == chosen;
		draw_job(canvas, &screen->ranking, screen->jobs[i]);
	}
}

static void draw_events(const struct screen *screen, struct canvas *canvas)
{
	const struct follower *follower = &screen->live.follower;
	size_t count = screen->is_interactive ? FOLLOWER_EVENTS : PRINTED_EVENTS;

	canvas_end_line(canvas);
	canvas_add(canvas, INK_HEADING, "Latest events");
	if (follower->error)
		canvas_add(canvas, INK_FAINT, ": none, as there is no flight recorder");
	canvas_end_line(canvas);
	for (size_t age = 0; age < count && canvas_room(canvas) && follower_event(follower, age);
	     age++)
		draw_event(canvas, follower_event(follower, age),
			   (int)min_u64(LINES_PER_EVENT, (size_t)(canvas->rows - canvas->row)));
}

static void skip_to_row(struct canvas *canvas, int row)
{
	while (canvas->row < row && canvas->row < canvas->rows)
		canvas_end_line(canvas);
}

/* Jobs get half of the rows, and what the domains leave. On a low screen the events give way. */
static void draw_lists(const struct screen *screen, struct canvas *canvas)
{
	size_t rows =
		minus_u64((size_t)(canvas->rows - canvas->row), DOMAIN_FRAME_ROWS + JOB_FRAME_ROWS);
	size_t event_rows = rows >= 12 ? EVENT_FRAME_ROWS + rows / 4 : 0;
	size_t domain_rows = min_u64(screen->live.domain_count, max_u64(rows / 4, 1));
	size_t spare_rows = minus_u64(rows, domain_rows + event_rows) / 2;

	/* In one step, so that the events do not move with every job that comes or goes. */
	if (event_rows && screen->job_count <= spare_rows)
		event_rows += spare_rows;

	draw_domains(screen, canvas, domain_rows);
	if (screen->live.domain_count)
		draw_jobs(screen, canvas, minus_u64(rows, domain_rows + event_rows));
	if (screen->is_interactive)
		skip_to_row(canvas, canvas->rows - (int)event_rows);
	draw_events(screen, canvas);
}

static void draw_explained(struct screen *screen, struct canvas *canvas)
{
	int error;

	canvas->row = -screen->explanation_scroll;
	error = draw_explanation(canvas, &screen->live, screen->explained_pid);
	if (error) {
		canvas->row = canvas->row > 0 ? canvas->row : 0;
		canvas_add(canvas, INK_WARNING, "Process %u: %s", screen->explained_pid,
			   error == -ESRCH ? "it has exited" : live_strerror(error));
		canvas_end_line(canvas);
	}
	/* Having scrolled past the end, come back for the next time. */
	screen->explanation_scroll = (int)minus_u64((size_t)screen->explanation_scroll,
						    (size_t)(canvas->rows - canvas->row));
}

static void draw_keys(const struct screen *screen, struct canvas *canvas)
{
	static const char *const keys[][6][2] = {
		{ { "q", "quit" } },
		{ { "Up Down", "scroll" }, { "Esc", "back" }, { "q", "quit" } },
		{ { "Up Down", "job" },
		  { "Enter", "explain" },
		  { "Tab", "domains" },
		  { "s", "sort" },
		  { "q", "quit" } },
		{ { "Up Down", "domain" },
		  { "Tab", "jobs" },
		  { "Esc", "follow fullest" },
		  { "s", "sort" },
		  { "q", "quit" } },
	};
	size_t mode = *screen->problem        ? 0
		      : screen->explained_pid ? 1
		      : screen->is_among_jobs ? 2
					      : 3;

	for (size_t i = 0; keys[mode][i][0]; i++) {
		canvas_add(canvas, INK_STRONG, "%s ", keys[mode][i][0]);
		canvas_add(canvas, INK_FAINT, "%s%s", keys[mode][i][1],
			   keys[mode][i + 1][0] ? "   " : "");
	}
	canvas_end_line(canvas);
}

void screen_draw(struct screen *screen, struct canvas *canvas)
{
	canvas->rows -= screen->is_interactive;
	if (*screen->problem) {
		canvas_add(canvas, INK_DANGER, "Waiting: ");
		canvas_wrap(canvas, INK_PLAIN, canvas->rows, screen->problem);
	} else if (screen->explained_pid) {
		draw_explained(screen, canvas);
	} else {
		draw_agent(canvas, &screen->live);
		draw_lists(screen, canvas);
	}
	if (!screen->is_interactive)
		return;
	skip_to_row(canvas, canvas->rows);
	canvas->rows++;
	draw_keys(screen, canvas);
}
