// SPDX-License-Identifier: BSD-2-Clause
#include "journal_story.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>

#include "config/config.h"

#define MAX_LINES 1000

struct settings story_settings;
yajl_val story_lines[MAX_LINES];
size_t story_line_count;

struct job story_leaker = { .pid = 4242,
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
struct job story_service = { .pid = 17,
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
struct record story_decision(void)
{
	return (struct record){
		.event = EVENT_WOULD_PREEMPT,
		.mono_ns = 20 * SECOND_NS,
		.incident = 1,
		.domain = { STORY_SLOT, 77, 400 * MIB, 400 * MIB, 399 * MIB, 0, 0 },
		.trigger = TRIGGER_WALL,
		.policy = POLICY_BLAME,
		.signal = SIGKILL,
		.reaction_us = 420,
		.co_runners = 1,
		.victim = { &story_leaker, STORY_SLOT "/step_1/user" },
		.runner_up_count = 1,
		.runners_up = { { &story_service, STORY_SLOT "/step_0/user" } },
	};
}

void story_set(const char *key, const char *value)
{
	char buffer[CONFIG_PROBLEM_BYTES];
	struct text problem = text_in(buffer, sizeof(buffer));

	assert_int_equal(config_set(&story_settings, key, value, &problem), 0);
}

int story_set_up(void **state)
{
	(void)state;
	log_folder_make();
	config_defaults(&story_settings);
	story_set("log", log_folder_path("log"));
	story_set("recorder", log_folder_path("recorder"));
	story_set("recorder-size", "64K");
	story_set("node", "node7");
	story_set("site", "north");
	story_set("group", "rack:3");
	story_set("dry-run", "yes");
	return 0;
}

void story_forget(void)
{
	while (story_line_count)
		yajl_tree_free(story_lines[--story_line_count]);
}

int story_tear_down(void **state)
{
	(void)state;
	story_forget();
	log_folder_remove();
	return 0;
}

pid_t story_start(void (*story)(void))
{
	char buffer[256];
	struct text problem = text_in(buffer, sizeof(buffer));
	uint32_t degraded = 0;
	pid_t child = fork();

	if (!child) {
		alarm(60);
		dup2(open(log_folder_path("stderr"), O_RDWR | O_CREAT | O_APPEND, 0600),
		     STDERR_FILENO);
		if (journal_open(&story_settings, &degraded, &problem) || degraded)
			_exit(1);
		story();
		journal_close();
		_exit(0);
	}
	return child;
}

void story_tell(void (*story)(void))
{
	pid_t child = story_start(story);
	int status;

	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

void story_parse(char *text)
{
	for (char *end; *text; text = end + 1) {
		end = strchr(text, '\n');
		assert_non_null(end);
		*end = '\0';
		assert_in_range(story_line_count, 0, COUNT_OF(story_lines) - 1);
		story_lines[story_line_count] = yajl_tree_parse(text, NULL, 0);
		assert_true(YAJL_IS_OBJECT(story_lines[story_line_count]));
		story_line_count++;
	}
}

yajl_val story_member(yajl_val object, const char *key)
{
	yajl_val value = yajl_tree_get(object, (const char *[]){ key, NULL }, yajl_t_any);

	if (!value)
		fail_msg("no member %s", key);
	return value;
}

long long story_number(yajl_val object, const char *key)
{
	return story_member(object, key)->u.number.i;
}

long long story_count(const char *event, const char *weight)
{
	long long count = 0;

	for (size_t i = 0; i < story_line_count; i++)
		if (!strcmp(story_member(story_lines[i], "event")->u.string, event))
			count += weight ? story_number(story_lines[i], weight) : 1;
	return count;
}

struct oomward_status story_status(void)
{
	static struct oomward_cursor cursor;
	struct oomward_status status;

	assert_int_equal(oomward_cursor_open(&cursor, log_folder_path("recorder"), 0), 0);
	oomward_cursor_status(&cursor, &status);
	oomward_cursor_close(&cursor);
	return status;
}
