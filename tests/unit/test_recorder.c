// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "log_folder.h"
#include "recorder/lane.h"
#include "recorder/recording.h"
#include "unit.h"

static struct recording recording;
static struct oomward_cursor cursor;
static struct oomward_record record;
static char path[128];

static int open_as(struct recording *which, uint64_t size_bytes, const char *boot_id)
{
	char buffer[256];
	struct text problem = text_in(buffer, sizeof(buffer));

	return recording_open(which, path, size_bytes, boot_id, &problem);
}

static int set_up(void **state)
{
	(void)state;
	log_folder_make();
	snprintf(path, sizeof(path), "%s", log_folder_path("run/recorder"));
	return open_as(&recording, 64 * KIB, "boot") ||
	       oomward_cursor_open(&cursor, path, OOMWARD_ALL_LANES);
}

static int tear_down(void **state)
{
	(void)state;
	oomward_cursor_close(&cursor);
	recording_close(&recording);
	log_folder_remove();
	return 0;
}

/* The text follows from the number, so that a reader can tell a torn one. */
static const char *text_for(uint64_t number)
{
	static char text[1024];
	size_t length = number * 37 % (sizeof(text) - 1);

	memset(text, 'a' + (int)(number % 26), length);
	text[length] = '\0';
	return text;
}

static void add(enum oomward_lane lane, uint64_t number)
{
	const char *text = text_for(number);

	lane_append(recording.header, lane,
		    (struct frame){ .kind = OOMWARD_MARK, .mono_ns = number },
		    &(struct iovec){ (char *)text, strlen(text) + 1 }, 1);
}

static void expect(uint64_t number)
{
	assert_int_equal(oomward_cursor_next(&cursor, &record), 1);
	assert_int_equal(record.mono_ns, number);
	assert_string_equal(record.mark, text_for(number));
}

static void lanes_are_merged_by_time(void **state)
{
	(void)state;
	add(OOMWARD_LANE_SAMPLES, 1);
	add(OOMWARD_LANE_SAMPLES, 4);
	add(OOMWARD_LANE_MARKS, 3);
	add(OOMWARD_LANE_EVENTS, 2);
	for (uint64_t number = 1; number <= 4; number++)
		expect(number);
	assert_int_equal(oomward_cursor_next(&cursor, &record), 0);
}

static void a_slow_reader_learns_what_it_missed(void **state)
{
	uint64_t first;

	(void)state;
	add(OOMWARD_LANE_EVENTS, 0);
	for (uint64_t number = 0; number < 1000; number++)
		add(OOMWARD_LANE_SAMPLES, number);
	expect(0);
	assert_int_equal(record.lane, OOMWARD_LANE_EVENTS);
	assert_int_equal(oomward_cursor_next(&cursor, &record), 1);
	first = record.mono_ns;
	assert_in_range(first, 900, 990);
	assert_int_equal(record.missed, first);
	for (uint64_t number = first + 1; number < 1000; number++) {
		expect(number);
		assert_int_equal(record.missed, 0);
	}
}

static void a_new_reader_has_missed_nothing(void **state)
{
	(void)state;
	for (uint64_t number = 0; number < 1000; number++)
		add(OOMWARD_LANE_SAMPLES, number);
	oomward_cursor_close(&cursor);
	assert_int_equal(oomward_cursor_open(&cursor, path, OOMWARD_ALL_LANES), 0);
	assert_int_equal(oomward_cursor_next(&cursor, &record), 1);
	assert_int_equal(record.missed, 0);
	oomward_cursor_skip(&cursor);
	add(OOMWARD_LANE_SAMPLES, 1000);
	expect(1000);
	assert_int_equal(record.missed, 0);
}

static _Noreturn void write_for_ever(void)
{
	if (open_as(&recording, 64 * KIB, "boot"))
		_exit(1);
	for (;;)
		add(OOMWARD_LANE_SAMPLES,
		    recording.header->lanes[OOMWARD_LANE_SAMPLES].next_sequence);
}

static bool read_one_whole(uint64_t *expected)
{
	int found = oomward_cursor_next(&cursor, &record);

	assert_in_range(found, 0, 1);
	if (!found)
		return false;
	assert_int_equal(record.mono_ns, *expected + record.missed);
	assert_string_equal(record.mark, text_for(record.mono_ns));
	*expected = record.mono_ns + 1;
	return true;
}

static void neither_a_racing_nor_a_killed_writer_tears_a_record(void **state)
{
	uint64_t expected = 0;

	(void)state;
	recording_close(&recording);
	for (int round = 0; round < 50; round++) {
		pid_t writer = fork();

		if (!writer)
			write_for_ever();
		for (int read = 0; read < 200 + round;)
			if (read_one_whole(&expected))
				read++;
			else
				assert_int_equal(waitpid(writer, NULL, WNOHANG), 0);
		kill(writer, SIGKILL);
		waitpid(writer, NULL, 0);
		while (read_one_whole(&expected))
			;
	}
	assert_int_equal(access(log_folder_path("run/recorder.old"), F_OK), -1);
}

static void there_is_one_agent_and_readers_see_it_go(void **state)
{
	struct oomward_status status;
	struct recording second;

	(void)state;
	assert_int_equal(open_as(&second, 64 * KIB, "boot"), -EBUSY);
	oomward_cursor_status(&cursor, &status);
	assert_true(status.is_running);
	recording_close(&recording);
	oomward_cursor_status(&cursor, &status);
	assert_false(status.is_running);
}

static void what_cannot_be_continued_is_set_aside_and_readers_move_on(void **state)
{
	(void)state;
	add(OOMWARD_LANE_EVENTS, 1);
	recording_close(&recording);
	assert_int_equal(open_as(&recording, 128 * KIB, "boot"), 0);
	add(OOMWARD_LANE_EVENTS, 2);
	expect(1);
	expect(2);
	oomward_cursor_close(&cursor);
	assert_int_equal(oomward_cursor_open(&cursor, log_folder_path("run/recorder.old"),
					     OOMWARD_ALL_LANES),
			 0);
	expect(1);
}

static void damage_is_reported_once_and_passed(void **state)
{
	(void)state;
	add(OOMWARD_LANE_EVENTS, 1);
	add(OOMWARD_LANE_MARKS, 2);
	memset((char *)recording.header + RECORDING_HEADER_BYTES, 0xff, 4);
	assert_int_equal(oomward_cursor_next(&cursor, &record), -EBADMSG);
	expect(2);
	recording_close(&recording);
	assert_int_equal(open_as(&recording, 64 * KIB, "boot"), 0);
	assert_int_equal(access(log_folder_path("run/recorder.old"), F_OK), 0);
}

static void other_files_are_refused_by_cause(void **state)
{
	static struct oomward_cursor other;

	(void)state;
	recording.header->version = 2;
	assert_int_equal(oomward_cursor_open(&other, path, 0), -EPROTONOSUPPORT);
	assert_int_equal(oomward_cursor_open(&other, "Makefile", 0), -EBADMSG);
	assert_int_equal(oomward_cursor_open(&other, log_folder_path("none"), 0), -ENOENT);
	recording.header->version = 1;
	assert_int_equal(truncate(path, 32 * KIB), 0);
	assert_int_equal(oomward_cursor_open(&other, path, 0), -EBADMSG);
}

static void a_mark_needs_no_agent(void **state)
{
	char text[OOMWARD_MARK_BYTES + 2] = "";
	struct stat status;

	(void)state;
	recording_close(&recording);
	assert_int_equal(recording_mark(path, "deploy\n42"), 0);
	assert_int_equal(oomward_cursor_next(&cursor, &record), 1);
	assert_string_equal(record.mark, "deploy\n42");
	memset(text, 'x', sizeof(text) - 1);
	assert_int_equal(recording_mark(path, text), -EMSGSIZE);
	assert_int_equal(stat(path, &status), 0);
	assert_int_equal(status.st_mode & 0137, 0);
}

#define RECORDER_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		RECORDER_TEST(lanes_are_merged_by_time),
		RECORDER_TEST(a_slow_reader_learns_what_it_missed),
		RECORDER_TEST(a_new_reader_has_missed_nothing),
		RECORDER_TEST(neither_a_racing_nor_a_killed_writer_tears_a_record),
		RECORDER_TEST(there_is_one_agent_and_readers_see_it_go),
		RECORDER_TEST(what_cannot_be_continued_is_set_aside_and_readers_move_on),
		RECORDER_TEST(damage_is_reported_once_and_passed),
		RECORDER_TEST(other_files_are_refused_by_cause),
		RECORDER_TEST(a_mark_needs_no_agent),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
