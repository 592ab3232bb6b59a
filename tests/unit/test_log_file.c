// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "log/file.h"
#include "log_folder.h"
#include "unit.h"

#define LINE "{\"v\":1}\n"

static struct log_file file;

static int set_up(void **state)
{
	(void)state;
	log_folder_make();
	file = (struct log_file){ .fd = -1, .target.keep = 2 };
	snprintf(file.target.path, sizeof(file.target.path), "%s", log_folder_path("log"));
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	log_file_close(&file);
	log_folder_remove();
	return 0;
}

static int append(const char *line)
{
	return log_file_append(&file, line, strlen(line));
}

static void is_private(void **state)
{
	struct stat status;

	(void)state;
	assert_int_equal(append(LINE), 0);
	assert_int_equal(stat(file.target.path, &status), 0);
	assert_int_equal(status.st_mode & 0777, 0600);
}

static void rotation_bounds_disk_use(void **state)
{
	const char *lines[] = { "a\n", "b\n", "c\n", "d\n", "e\n", "f\n", "g\n" };

	(void)state;
	file.target.size_bytes = 5;
	for (size_t i = 0; i < COUNT_OF(lines); i++)
		assert_int_equal(append(lines[i]), 0);
	assert_string_equal(log_folder_read("log"), "g\n");
	assert_string_equal(log_folder_read("log.1"), "e\nf\n");
	assert_string_equal(log_folder_read("log.2"), "c\nd\n");
	assert_int_equal(access(log_folder_path("log.3"), F_OK), -1);
}

static void a_link_is_never_renamed(void **state)
{
	(void)state;
	assert_int_equal(symlink("elsewhere", file.target.path), 0);
	file.target.size_bytes = 1;
	assert_int_equal(append("a\n"), 0);
	assert_int_equal(append("b\n"), 0);
	assert_string_equal(log_folder_read("elsewhere"), "a\nb\n");
}

static void a_deleted_log_comes_back(void **state)
{
	(void)state;
	assert_int_equal(append("a\n"), 0);
	assert_int_equal(unlink(file.target.path), 0);
	assert_int_equal(append("b\n"), 0);
	assert_string_equal(log_folder_read("log"), "b\n");
}

static void a_torn_record_is_removed_and_counted(void **state)
{
	char torn[4000];

	(void)state;
	for (int length = 1; length < 3000; length += 127) {
		snprintf(torn, sizeof(torn), "{\"v\":1}\n{\"v\":%03000d", 1);
		torn[strlen(LINE) + (size_t)length] = '\0';
		log_folder_write("log", torn);
		file.torn_lines = 0;
		assert_int_equal(append(LINE), 0);
		assert_string_equal(log_folder_read("log"), LINE LINE);
		assert_int_equal(file.torn_lines, 1);
		log_file_close(&file);
	}
}

static void foreign_text_is_kept(void **state)
{
	(void)state;
	log_folder_write("log", "a note");
	assert_int_equal(append(LINE), 0);
	assert_string_equal(log_folder_read("log"), "a note\n" LINE);
	assert_int_equal(file.torn_lines, 0);
}

static void a_short_write_is_taken_back(void **state)
{
	struct rlimit before, tight;
	int first, second;

	(void)state;
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &before);
	tight = (struct rlimit){ strlen(LINE) + 3, before.rlim_max };
	setrlimit(RLIMIT_FSIZE, &tight);
	first = append(LINE);
	second = append(LINE);
	setrlimit(RLIMIT_FSIZE, &before);
	assert_int_equal(first, 0);
	assert_int_equal(second, -EFBIG);
	assert_int_equal(append("b\n"), 0);
	assert_string_equal(log_folder_read("log"), LINE "b\n");
}

#define FILE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		FILE_TEST(is_private),
		FILE_TEST(rotation_bounds_disk_use),
		FILE_TEST(a_link_is_never_renamed),
		FILE_TEST(a_deleted_log_comes_back),
		FILE_TEST(a_torn_record_is_removed_and_counted),
		FILE_TEST(foreign_text_is_kept),
		FILE_TEST(a_short_write_is_taken_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
