// SPDX-License-Identifier: BSD-2-Clause
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "journal_story.h"
#include "schema/recorded.h"

static void leak(void)
{
	struct record record = story_decision();
	struct job growing = story_leaker;
	const struct record_job jobs[] = { { &growing, "" }, { &story_service, "" } };

	for (uint64_t step = 0; step < 450; step++) {
		growing.freed_bytes = step * 400 * KIB;
		record.domain.unreclaimable_bytes = story_service.freed_bytes + growing.freed_bytes;
		journal_sample(11 * SECOND_NS + step * 20 * MILLISECOND_NS, &record.domain, jobs,
			       2);
	}
}

static void one_incident(void)
{
	struct record warning = story_decision(), verdict = story_decision();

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
	journal_hold(verdict.mono_ns - 1, 77, story_leaker.pid, 400 * MICROSECOND_NS);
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
		yajl_val value = story_member(written, stored->u.object.keys[i]);

		if (!varies(stored->u.object.keys[i]))
			assert_keeps(value, stored->u.object.values[i]);
	}
}

static void the_log_keeps_to_version_1(void **state)
{
	char stored[PATH_MAX];

	(void)state;
	story_tell(one_incident);
	story_parse(log_folder_read("log"));
	assert_int_equal(story_line_count, 6);
	assert_non_null(realpath("tests/samples/log-v1.jsonl", stored));
	assert_int_equal(symlink(stored, log_folder_path("stored")), 0);
	story_parse(log_folder_read("stored"));
	assert_int_equal(story_line_count, 12);
	for (size_t i = 0; i < 6; i++)
		assert_keeps(story_lines[i], story_lines[6 + i]);
	assert_non_null(strstr(log_folder_read("stderr"),
			       "\noomward: would kill leaker (pid 4242 and 1 more in " STORY_SLOT
			       "/step_1/user): " STORY_SLOT
			       " is out of memory (399 MiB of 400 MiB); it "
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
	story_parse(text.chars);
	assert_int_equal(story_count("would_preempt", "reaction_us"), 420);
	assert_int_equal(story_count("hold", "held_ns"), 400 * MICROSECOND_NS);
	assert_int_equal(story_count("sample", NULL), 47);
	assert_string_equal(story_member(story_lines[story_line_count - 1], "text")->u.string,
			    "deploy 42");
	assert_string_equal(status.agent.site, "north");
	assert_int_equal(status.agent.degraded, 1U << DEGRADED_PSI);
	assert_int_equal(status.totals.events[EVENT_WOULD_PREEMPT][TRIGGER_WALL], 1);
	assert_int_equal(status.totals.reactions[2], 1);
}

static void a_history_runs_from_the_first_sample_to_the_wall(void **state)
{
	yajl_val samples, last;

	(void)state;
	story_tell(one_incident);
	story_parse(log_folder_read("log"));
	samples = story_member(story_lines[3], "samples");
	assert_int_equal(samples->u.array.len, 40);
	last = samples->u.array.values[39];
	assert_int_equal(story_number(samples->u.array.values[0], "unreclaimable_bytes"),
			 220 * MIB);
	assert_int_equal(story_number(last, "unreclaimable_bytes"), 399 * MIB);
	assert_int_equal(story_number(story_member(last, "jobs")->u.array.values[0], "freed_bytes"),
			 179 * MIB);
}

static void totals_outlive_the_agent(void **state)
{
	struct oomward_status status;

	(void)state;
	story_tell(one_incident);
	assert_int_equal(story_status().totals.lost_races, 0);
	story_set("dry-run", "no");
	story_tell(one_incident);
	status = story_status();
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
	struct record record = story_decision();

	memset(path + 1, '\033', sizeof(path) - 2);
	record.domain.path = record.victim.cgroup = path;
	for (record.runner_up_count = 0; record.runner_up_count < RECORD_MAX_JOBS - 1;)
		record.runners_up[record.runner_up_count++] = record.victim;
	for (size_t i = 0; i < COUNT_OF(comms); i++) {
		memcpy(story_leaker.comm, comms[i], COMM_BYTES);
		journal_write(&record);
		journal_close();
	}
}

static void the_worst_names_stay_text_and_lose_no_decision(void **state)
{
	const char *said;
	int said_lines = 0;

	(void)state;
	story_tell(worst_names);
	story_parse(log_folder_read("log"));
	assert_int_equal(story_count("would_preempt", NULL), 7);
	assert_string_equal(story_member(story_member(story_lines[0], "victim"), "comm")->u.string,
			    "cut\ufffd\ufffd");
	assert_int_equal(strlen(story_member(story_lines[0], "domain")->u.string), 1023);
	for (said = log_folder_read("stderr"); *said; said++) {
		assert_true(*said == '\n' || *said >= ' ');
		said_lines += *said == '\n';
	}
	assert_int_equal(said_lines, 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		JOURNAL_TEST(the_log_keeps_to_version_1),
		JOURNAL_TEST(the_stored_recording_opens),
		JOURNAL_TEST(a_history_runs_from_the_first_sample_to_the_wall),
		JOURNAL_TEST(totals_outlive_the_agent),
		JOURNAL_TEST(the_worst_names_stay_text_and_lose_no_decision),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
