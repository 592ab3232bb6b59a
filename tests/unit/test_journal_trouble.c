// SPDX-License-Identifier: BSD-2-Clause
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "journal_story.h"
#include "log/console.h"
#include "log/writer.h"

#define FLOOD 500

/* The test holds the pipe open and full. */
static int block_pipe(const char *name)
{
	int fd;

	assert_int_equal(mkfifo(log_folder_path(name), 0600), 0);
	fd = open(log_folder_path(name), O_RDWR | O_NONBLOCK);
	while (write(fd, " ", 1) == 1)
		;
	return fd;
}

static void write_warnings(int count, bool paced)
{
	struct record record = story_decision();

	record.event = EVENT_WARN;
	for (int i = 0; i < count; i++) {
		journal_write(&record);
		while (paced && !writer_is_idle())
			usleep(100);
	}
}

static void paced_flood(void)
{
	write_warnings(FLOOD, true);
}

static void an_unread_standard_error_does_not_stop_the_log(void **state)
{
	CLOSE_ON_RETURN int fd = block_pipe("stderr");

	(void)state;
	story_tell(paced_flood);
	story_parse(log_folder_read("log"));
	assert_int_equal(story_count("warn", NULL), FLOOD);
}

static void flood_then_free_the_disk(void)
{
	struct record record = story_decision();
	int fd = open(log_folder_path("log"), O_RDONLY);
	char spaces[4096];

	write_warnings(FLOOD, false);
	while (!console_is_idle())
		usleep(100);
	journal_write(&record);
	for (int left = fcntl(fd, F_GETPIPE_SZ); left > 0;)
		left -= (int)read(fd, spaces, sizeof(spaces));
}

static void a_stuck_log_counts_its_drops_and_keeps_room_for_a_decision(void **state)
{
	CLOSE_ON_RETURN int fd = block_pipe("log");
	static char text[128 * KIB];
	long long dropped;

	(void)state;
	story_tell(flood_then_free_the_disk);
	assert_true(read(fd, text, sizeof(text) - 1) > 0);
	story_parse(text);
	dropped = story_count("dropped", "count");
	assert_true(dropped > 0);
	assert_int_equal(story_count("warn", NULL) + dropped, FLOOD);
	assert_int_equal(story_count("would_preempt", NULL), 1);
	assert_int_equal(story_status().totals.dropped_records, dropped);
	assert_non_null(strstr(log_folder_read("stderr"), "would kill leaker"));
}

static void fail_then_reopen_elsewhere(void)
{
	write_warnings(3, true);
	story_set("log", log_folder_path("log"));
	story_set("site", "south");
	journal_reopen(&story_settings);
	write_warnings(1, true);
}

static void a_full_disk_is_counted(void **state)
{
	(void)state;
	story_set("log", "/dev/full");
	story_tell(fail_then_reopen_elsewhere);
	story_parse(log_folder_read("log"));
	assert_int_equal(story_line_count, 2);
	assert_int_equal(story_number(story_lines[0], "count"), 3);
	assert_string_equal(story_member(story_lines[1], "site")->u.string, "south");
}

static void decide_for_ever(void)
{
	struct record record = story_decision();

	for (;; record.incident++) {
		record.mono_ns = clock_mono_ns();
		journal_write(&record);
	}
}

static void assert_recording_is_whole(void)
{
	static struct oomward_cursor cursor;
	struct oomward_record record;
	int found;

	assert_int_equal(
		oomward_cursor_open(&cursor, log_folder_path("recorder"), OOMWARD_ALL_LANES), 0);
	while ((found = oomward_cursor_next(&cursor, &record)) > 0)
		if (record.kind == OOMWARD_EVENT)
			assert_non_null(strstr(record.event.json, "}}]}"));
	assert_int_equal(found, 0);
	oomward_cursor_close(&cursor);
}

/* Only a last line can be torn, and the next agent removes it and nothing else. */
static void kill_in_mid_flood(unsigned int delay_us)
{
	static char written[MIB];
	pid_t child = story_start(decide_for_ever);
	struct stat status;

	while (stat(log_folder_path("log"), &status) || !status.st_size)
		usleep(100);
	usleep(delay_us);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	assert_recording_is_whole();
	snprintf(written, sizeof(written), "%s", log_folder_read("log"));
	written[strrchr(written, '\n') ? strrchr(written, '\n') + 1 - written : 0] = '\0';
	story_set("log-size", "1M");
	story_tell(journal_close);
	assert_memory_equal(log_folder_read("log"), written, strlen(written));
	story_parse(log_folder_read("log"));
}

static void a_killed_agent_leaves_whole_files(void **state)
{
	(void)state;
	for (unsigned int round = 0; round < 200; round++) {
		story_set("log-size", "64K");
		kill_in_mid_flood(round * 7);
		story_forget();
		unlink(log_folder_path("log"));
	}
	assert_int_equal(access(log_folder_path("recorder.old"), F_OK), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		JOURNAL_TEST(an_unread_standard_error_does_not_stop_the_log),
		JOURNAL_TEST(a_stuck_log_counts_its_drops_and_keeps_room_for_a_decision),
		JOURNAL_TEST(a_full_disk_is_counted),
		JOURNAL_TEST(a_killed_agent_leaves_whole_files),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
