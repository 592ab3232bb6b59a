// SPDX-License-Identifier: BSD-2-Clause
/* A journal lasts as long as its process, so each story is told in a child and judged here. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <yajl/yajl_tree.h>

#include <oomward/recorder.h>

#include "config/config.h"
#include "log/console.h"
#include "log/journal.h"
#include "log/writer.h"
#include "log_folder.h"
#include "schema/recorded.h"
#include "unit.h"

#define FLOOD 500
#define SLOT "/system.slice/slurmstepd.scope/job_42"

static struct settings settings;
static yajl_val lines[2 * FLOOD];
static size_t line_count;

static struct job leaker = { .pid = 4242,
			     .uid = 1000,
			     .comm = "leaker",
			     .unit = UNIT_TREE,
			     .priority = PRIORITY_NORMAL,
			     .processes = 2,
			     .faults_per_s = 5120,
			     .freed_bytes = 179 * MIB,
			     .growth_bytes = 60 * MIB,
			     .kernel_size_bytes = 180 * MIB,
			     .age_ms = 9000,
			     .cpu_ms = 800,
			     .badness = 59.5 };
static struct job service = { .pid = 17,
			      .comm = "service",
			      .oom_score_adj = -997,
			      .unit = UNIT_PROCESS,
			      .shield = SHIELD_GUARANTEED,
			      .priority = PRIORITY_HIGH,
			      .processes = 1,
			      .dependants = 3,
			      .freed_bytes = 220 * MIB,
			      .kernel_size_bytes = 221 * MIB,
			      .share_bytes = 256 * MIB,
			      .age_ms = 86400000,
			      .cpu_ms = 60000,
			      .badness = 0.002 };

/* Never a real preemption, which would leave its traces on the machine that runs the test. */
static struct record decision(void)
{
	return (struct record){
		.event = EVENT_WOULD_PREEMPT,
		.mono_ns = 20 * SECOND_NS,
		.incident = 1,
		.domain = { SLOT, 77, 400 * MIB, 400 * MIB, 399 * MIB, 0, 0 },
		.trigger = TRIGGER_WALL,
		.policy = POLICY_BLAME,
		.signal = SIGKILL,
		.reaction_us = 420,
		.co_runners = 1,
		.victim = { &leaker, SLOT "/step_1/user" },
		.runner_up_count = 1,
		.runners_up = { { &service, SLOT "/step_0/user" } },
	};
}

static void set(const char *key, const char *value)
{
	char buffer[CONFIG_PROBLEM_BYTES];
	struct text problem = text_in(buffer, sizeof(buffer));

	assert_int_equal(config_set(&settings, key, value, &problem), 0);
}

static int set_up(void **state)
{
	(void)state;
	log_folder_make();
	config_defaults(&settings);
	set("log", log_folder_path("log"));
	set("recorder", log_folder_path("recorder"));
	set("recorder-size", "64K");
	set("node", "node7");
	set("site", "north");
	set("group", "rack:3");
	set("dry-run", "yes");
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	while (line_count)
		yajl_tree_free(lines[--line_count]);
	log_folder_remove();
	return 0;
}

static void tell(void (*story)(void))
{
	char buffer[256];
	struct text problem = text_in(buffer, sizeof(buffer));
	uint32_t degraded = 0;
	pid_t child = fork();
	int status;

	if (!child) {
		alarm(60);
		dup2(open(log_folder_path("stderr"), O_RDWR | O_CREAT | O_APPEND, 0600),
		     STDERR_FILENO);
		if (journal_open(&settings, &degraded, &problem) || degraded)
			_exit(1);
		story();
		journal_close();
		_exit(0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

static void parse_lines(char *text)
{
	for (char *end; *text; text = end + 1) {
		end = strchr(text, '\n');
		assert_non_null(end);
		*end = '\0';
		assert_in_range(line_count, 0, COUNT_OF(lines) - 1);
		lines[line_count] = yajl_tree_parse(text, NULL, 0);
		assert_true(YAJL_IS_OBJECT(lines[line_count]));
		line_count++;
	}
}

static yajl_val member(yajl_val object, const char *key)
{
	yajl_val value = yajl_tree_get(object, (const char *[]){ key, NULL }, yajl_t_any);

	if (!value)
		fail_msg("no member %s", key);
	return value;
}

static long long number(yajl_val object, const char *key)
{
	return member(object, key)->u.number.i;
}

static long long count_lines(const char *event, const char *weight)
{
	long long count = 0;

	for (size_t i = 0; i < line_count; i++)
		if (!strcmp(member(lines[i], "event")->u.string, event))
			count += weight ? number(lines[i], weight) : 1;
	return count;
}

static struct oomward_status read_status(void)
{
	static struct oomward_cursor cursor;
	struct oomward_status status;

	assert_int_equal(oomward_cursor_open(&cursor, log_folder_path("recorder"), 0), 0);
	oomward_cursor_status(&cursor, &status);
	oomward_cursor_close(&cursor);
	return status;
}

static void leak(void)
{
	struct record record = decision();
	struct job growing = leaker;
	const struct record_job jobs[] = { { &growing, "" }, { &service, "" } };

	for (uint64_t step = 0; step < 450; step++) {
		growing.freed_bytes = step * 400 * KIB;
		record.domain.unreclaimable_bytes = service.freed_bytes + growing.freed_bytes;
		journal_sample(11 * SECOND_NS + step * 20 * MILLISECOND_NS, &record.domain, jobs,
			       2);
	}
}

static void one_incident(void)
{
	struct record warning = decision(), verdict = decision();

	journal_write(&(struct record){ .event = EVENT_START,
					.mono_ns = SECOND_NS,
					.dry_run = true,
					.degraded = 1U << DEGRADED_PSI });
	leak();
	warning.event = EVENT_WARN;
	warning.mono_ns = 16 * SECOND_NS;
	warning.domain.unreclaimable_bytes = warning.domain.usage_bytes = 320 * MIB;
	warning.domain.time_left_ms = 4000;
	warning.signal = 0;
	warning.reaction_us = warning.runner_up_count = 0;
	journal_write(&warning);
	journal_hold(verdict.mono_ns - 1, 77, leaker.pid, 400 * MICROSECOND_NS);
	journal_totals(&(struct hook_totals){ .holds = 1, .held_ns = 400 * MICROSECOND_NS });
	journal_write(&verdict);
	journal_write(&(struct record){ .event = EVENT_KERNEL_KILL,
					.mono_ns = 21 * SECOND_NS,
					.incident = 1,
					.oom_id = 1,
					.domain = verdict.domain,
					.victim = verdict.victim });
	journal_write(&(struct record){ .event = EVENT_STOP, .mono_ns = 30 * SECOND_NS });
}

static bool varies(const char *key)
{
	return !strcmp(key, "time") || !strcmp(key, "boot_id") || !strcmp(key, "version") ||
	       !strcmp(key, "samples");
}

/* A release may add members, but must keep those of the stored sample. */
static void assert_keeps(yajl_val written, yajl_val stored)
{
	assert_int_equal(written->type, stored->type);
	if (YAJL_IS_STRING(stored))
		assert_string_equal(written->u.string, stored->u.string);
	if (YAJL_IS_NUMBER(stored))
		assert_string_equal(written->u.number.r, stored->u.number.r);
	if (YAJL_IS_ARRAY(stored))
		assert_int_equal(written->u.array.len, stored->u.array.len);
	for (size_t i = 0; YAJL_IS_ARRAY(stored) && i < stored->u.array.len; i++)
		assert_keeps(written->u.array.values[i], stored->u.array.values[i]);
	for (size_t i = 0; YAJL_IS_OBJECT(stored) && i < stored->u.object.len; i++) {
		yajl_val value = member(written, stored->u.object.keys[i]);

		if (!varies(stored->u.object.keys[i]))
			assert_keeps(value, stored->u.object.values[i]);
	}
}

static void the_log_keeps_to_version_1(void **state)
{
	char stored[PATH_MAX];

	(void)state;
	tell(one_incident);
	parse_lines(log_folder_read("log"));
	assert_int_equal(line_count, 6);
	assert_non_null(realpath("tests/samples/log-v1.jsonl", stored));
	assert_int_equal(symlink(stored, log_folder_path("stored")), 0);
	parse_lines(log_folder_read("stored"));
	assert_int_equal(line_count, 12);
	for (size_t i = 0; i < 6; i++)
		assert_keeps(lines[i], lines[6 + i]);
	assert_non_null(strstr(log_folder_read("stderr"),
			       "\noomward: would kill leaker (pid 4242 and 1 more in " SLOT
			       "/step_1/user): " SLOT " is out of memory (399 MiB of 400 MiB); it "
			       "holds 179 MiB and lately grew by 60 MiB; 1 other job spared\n"));
}

static void the_stored_recording_opens(void **state)
{
	static char buffer[MIB];
	static struct oomward_cursor cursor;
	struct text text = text_in(buffer, sizeof(buffer));
	struct oomward_status status;
	struct oomward_record record;

	(void)state;
	assert_int_equal(
		oomward_cursor_open(&cursor, "tests/samples/recording-v1", OOMWARD_ALL_LANES), 0);
	oomward_cursor_status(&cursor, &status);
	while (oomward_cursor_next(&cursor, &record) > 0)
		recorded_add_json(&text, &record, &status.agent);
	oomward_cursor_close(&cursor);
	parse_lines(text.chars);
	assert_int_equal(count_lines("would_preempt", "reaction_us"), 420);
	assert_int_equal(count_lines("hold", "held_ns"), 400 * MICROSECOND_NS);
	assert_int_equal(count_lines("sample", NULL), 47);
	assert_string_equal(member(lines[line_count - 1], "text")->u.string, "deploy 42");
	assert_string_equal(status.agent.site, "north");
	assert_int_equal(status.agent.degraded, 1U << DEGRADED_PSI);
	assert_int_equal(status.totals.events[EVENT_WOULD_PREEMPT][TRIGGER_WALL], 1);
	assert_int_equal(status.totals.reactions[2], 1);
}

static void a_history_runs_from_the_first_sample_to_the_wall(void **state)
{
	yajl_val samples, last;

	(void)state;
	tell(one_incident);
	parse_lines(log_folder_read("log"));
	samples = member(lines[3], "samples");
	assert_int_equal(samples->u.array.len, 40);
	last = samples->u.array.values[39];
	assert_int_equal(number(samples->u.array.values[0], "unreclaimable_bytes"), 220 * MIB);
	assert_int_equal(number(last, "unreclaimable_bytes"), 399 * MIB);
	assert_int_equal(number(member(last, "jobs")->u.array.values[0], "freed_bytes"), 179 * MIB);
}

static void totals_outlive_the_agent(void **state)
{
	struct oomward_status status;

	(void)state;
	tell(one_incident);
	assert_int_equal(read_status().totals.lost_races, 0);
	set("dry-run", "no");
	tell(one_incident);
	status = read_status();
	assert_false(status.is_running || status.agent.dry_run);
	assert_int_equal(status.totals.kernel_ooms, 2);
	assert_int_equal(status.totals.lost_races, 1);
	assert_int_equal(status.totals.holds, 2);
	assert_int_equal(status.totals.reaction_sum_us, 840);
}

static void worst_names(void)
{
	static const char comms[][COMM_BYTES] = { "cut\xe2\x82", "a) Z 1 (", "a\nb", "\"\\%n$(x)",
						  "</script>",   "\033[2J",  "" };
	char path[1024] = "/";
	struct record record = decision();

	memset(path + 1, '\033', sizeof(path) - 2);
	record.domain.path = record.victim.cgroup = path;
	for (record.runner_up_count = 0; record.runner_up_count < RECORD_MAX_JOBS - 1;)
		record.runners_up[record.runner_up_count++] = record.victim;
	for (size_t i = 0; i < COUNT_OF(comms); i++) {
		memcpy(leaker.comm, comms[i], COMM_BYTES);
		journal_write(&record);
		journal_close();
	}
}

static void the_worst_names_stay_text_and_lose_no_decision(void **state)
{
	const char *said;
	int said_lines = 0;

	(void)state;
	tell(worst_names);
	parse_lines(log_folder_read("log"));
	assert_int_equal(count_lines("would_preempt", NULL), 7);
	assert_string_equal(member(member(lines[0], "victim"), "comm")->u.string,
			    "cut\ufffd\ufffd");
	assert_int_equal(strlen(member(lines[0], "domain")->u.string), 1023);
	for (said = log_folder_read("stderr"); *said; said++) {
		assert_true(*said == '\n' || *said >= ' ');
		said_lines += *said == '\n';
	}
	assert_int_equal(said_lines, 7);
}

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
	struct record record = decision();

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
	tell(paced_flood);
	parse_lines(log_folder_read("log"));
	assert_int_equal(count_lines("warn", NULL), FLOOD);
}

static void flood_then_free_the_disk(void)
{
	struct record record = decision();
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
	tell(flood_then_free_the_disk);
	assert_true(read(fd, text, sizeof(text) - 1) > 0);
	parse_lines(text);
	dropped = count_lines("dropped", "count");
	assert_true(dropped > 0);
	assert_int_equal(count_lines("warn", NULL) + dropped, FLOOD);
	assert_int_equal(count_lines("would_preempt", NULL), 1);
	assert_int_equal(read_status().totals.dropped_records, dropped);
	assert_non_null(strstr(log_folder_read("stderr"), "would kill leaker"));
}

static void fail_then_reopen_elsewhere(void)
{
	write_warnings(3, true);
	set("log", log_folder_path("log"));
	set("site", "south");
	journal_reopen(&settings);
	write_warnings(1, true);
}

static void a_full_disk_is_counted(void **state)
{
	(void)state;
	set("log", "/dev/full");
	tell(fail_then_reopen_elsewhere);
	parse_lines(log_folder_read("log"));
	assert_int_equal(line_count, 2);
	assert_int_equal(number(lines[0], "count"), 3);
	assert_string_equal(member(lines[1], "site")->u.string, "south");
}

#define JOURNAL_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		JOURNAL_TEST(the_log_keeps_to_version_1),
		JOURNAL_TEST(the_stored_recording_opens),
		JOURNAL_TEST(a_history_runs_from_the_first_sample_to_the_wall),
		JOURNAL_TEST(totals_outlive_the_agent),
		JOURNAL_TEST(the_worst_names_stay_text_and_lose_no_decision),
		JOURNAL_TEST(an_unread_standard_error_does_not_stop_the_log),
		JOURNAL_TEST(a_stuck_log_counts_its_drops_and_keeps_room_for_a_decision),
		JOURNAL_TEST(a_full_disk_is_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
