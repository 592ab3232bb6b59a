// SPDX-License-Identifier: BSD-2-Clause
/* The screen over made-up figures. The scenarios `top` and `status` use a real agent. */
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "settings_from.h"
#include "top/screen.h"
#include "top/stream.h"
#include "unit.h"

#define DOMAINS 40
#define JOBS 60

static struct screen screen;
static struct live_domain domains[DOMAINS];
static char drawn[256 * KIB];

static struct stream_canvas begin(int columns, int rows)
{
	struct stream_canvas stream = stream_canvas_on(fmemopen(drawn, sizeof(drawn), "w"));

	drawn[0] = '\0';
	stream.canvas.columns = columns;
	stream.canvas.rows = rows;
	return stream;
}

static const char *draw(int columns, int rows)
{
	struct stream_canvas stream = begin(columns, rows);

	screen_draw(&screen, &stream.canvas);
	fclose(stream.out);
	return drawn;
}

static const char *cell(int width, enum fit fit, const char *text)
{
	struct stream_canvas stream = begin(80, 1);

	canvas_cell(&stream.canvas, INK_PLAIN, width, fit, text);
	canvas_add(&stream.canvas, INK_PLAIN, "|");
	fclose(stream.out);
	return drawn;
}

static void add_jobs(struct live_ranking *ranking)
{
	ranking->snapshot.cgroups[0].parent_index = NO_INDEX;
	ranking->decision.context.policy = POLICY_BLAME;
	for (uint32_t i = 0; i < JOBS; i++) {
		ranking->decision.jobs[i] = (struct job){ .pid = 4194000 + i,
							  .comm = "\033[2J\xe6\x97\xa5\xff",
							  .freed_bytes = (1 + i % 7) * 1023 * MIB,
							  .faults_per_s = UINT32_MAX,
							  .age_ms = 1000ULL * i,
							  .badness = 1e12 / (1 + i) };
		screen.jobs[screen.job_count++] = &ranking->decision.jobs[i];
	}
}

static int fill(void **state)
{
	(void)state;
	setenv("LC_ALL", "C.UTF-8", true);
	memset(&screen, 0, sizeof(screen));
	screen.is_interactive = true;
	screen.live.settings = *settings_from("");
	screen.live.domains = domains;
	screen.live.domain_count = DOMAINS;
	for (size_t i = 0; i < DOMAINS; i++) {
		domains[i] = (struct live_domain){ .handle.id = i + 1, .bound = BOUND_DECLARED };
		domains[i].figures.limit_bytes = i * MIB;
		domains[i].figures.unreclaimable_bytes = 20 * MIB;
		snprintf(domains[i].path, sizeof(domains[i].path), "/%0200d/\n\xe6\x97\xa5-%zu", 0,
			 i);
	}
	screen.live.follower.event_count = 1;
	screen.live.follower.events[0].event =
		(struct oomward_event){ .name = "preempt", .summary = domains[0].path };
	add_jobs(&screen.ranking);
	return 0;
}

static void cells_have_their_width_whatever_the_name(void **state)
{
	(void)state;
	assert_string_equal(cell(6, FIT_RIGHT, "abc"), "   abc|");
	assert_string_equal(cell(4, FIT_LEFT, "abcde"), "abc…|");
	assert_string_equal(cell(4, FIT_PATH, "/a/bcd"), "…bcd|");
	assert_string_equal(cell(4, FIT_LEFT, "日本語"), "日… |");
	assert_string_equal(cell(12, FIT_LEFT, "\033[2J\n"), "\\x1b[2J\\x0a |");
	assert_string_equal(cell(13, FIT_LEFT, "\xe2\x80\xa8"), "\\xe2\\x80\\xa8 |");
	setenv("LC_ALL", "C", true);
	assert_string_equal(cell(8, FIT_LEFT, "é"), "\\xc3\\xa9|");
}

static void assert_fits(int columns, int rows)
{
	static wchar_t wide[COUNT_OF(drawn)];
	int lines = 0;

	assert_int_not_equal(mbstowcs(wide, draw(columns, rows), COUNT_OF(wide)), -1);
	for (wchar_t *line = wide, *end; (end = wcschr(line, L'\n')); line = end + 1, lines++)
		assert_in_range(wcswidth(line, (size_t)(end - line)), 0, columns);
	assert_int_equal(lines, rows);
}

static void every_size_is_filled_and_none_overflows(void **state)
{
	(void)state;
	for (int columns = 1; columns <= 130; columns += columns < 12 ? 1 : 17)
		for (int rows = 1; rows <= 30; rows++)
			assert_fits(columns, rows);
}

static void the_chosen_domain_and_job_stay_in_sight(void **state)
{
	(void)state;
	screen.domain_index = DOMAINS - 1;
	screen_act(&screen, ACTION_SWITCH);
	for (int i = 0; i < JOBS; i++)
		screen_act(&screen, ACTION_PAGE_DOWN);
	screen_act(&screen, ACTION_UP);
	assert_int_equal(screen.chosen_pid, 4194000 + JOBS - 2);
	assert_non_null(strstr(draw(80, 24), " 59 4194058 "));
	assert_non_null(strstr(drawn, "-39 (declared)"));
	assert_non_null(strstr(drawn, "(4 of 40)"));
	assert_non_null(strstr(drawn, "Latest events"));
}

static void sorting_keeps_each_jobs_rank(void **state)
{
	(void)state;
	screen_act(&screen, ACTION_SORT);
	assert_non_null(strstr(draw(80, 24), " by size\n"));
	assert_non_null(strstr(drawn, "WHERE\n  7 4194006 "));
	assert_int_equal(screen.jobs[1]->pid, 4194013);
}

static void a_pipe_gets_everything_uncut(void **state)
{
	(void)state;
	screen.is_interactive = false;
	draw(8192, INT_MAX);
	assert_non_null(strstr(drawn, "\\x0a日-39 (declared)\n"));
	assert_non_null(strstr(drawn, " 60 4194059 "));
	assert_null(strchr(drawn, '\033'));
	assert_null(strstr(drawn, " \n"));
	assert_null(strstr(drawn, "quit"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(cells_have_their_width_whatever_the_name, fill),
		cmocka_unit_test_setup(every_size_is_filled_and_none_overflows, fill),
		cmocka_unit_test_setup(the_chosen_domain_and_job_stay_in_sight, fill),
		cmocka_unit_test_setup(sorting_keeps_each_jobs_rank, fill),
		cmocka_unit_test_setup(a_pipe_gets_everything_uncut, fill),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
