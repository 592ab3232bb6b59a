// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "action/hook_runner.h"
#include "action/hooks.h"
#include "config/config.h"
#include "log_folder.h"
#include "unit.h"

#define SHORT_TIMEOUT "SHORT_HOOK_TIMEOUT"

static struct settings settings;
static const struct job job = { .pid = 42, .comm = "$(x) \"a\nb", .freed_bytes = MIB };
static const struct record record = {
	.event = EVENT_PREEMPT,
	.signal = SIGKILL,
	.domain.path = "/slot",
	.victim = { &job, "/slot/a;b" },
};

/* The script runs in the scratch folder. */
static void configure(const char *script)
{
	char buffer[CONFIG_PROBLEM_BYTES], text[512];
	struct text problem = text_in(buffer, sizeof(buffer));

	snprintf(text, sizeof(text), "cd %s\n%s\n", log_folder_path(""), script);
	log_folder_write("hook", text);
	snprintf(text, sizeof(text), "/bin/sh %s one", log_folder_path("hook"));
	assert_int_equal(config_set(&settings, "after-kill", text, &problem), 0);
}

static int set_up(void **state)
{
	(void)state;
	log_folder_make();
	config_defaults(&settings);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	hooks_stop();
	unsetenv(SHORT_TIMEOUT);
	log_folder_remove();
	return 0;
}

static const char *wait_for_lines(const char *name, int wanted)
{
	for (int tries = 0; tries < 6000; tries++, usleep(5000)) {
		const char *text = log_folder_read(name);
		int count = 0;

		for (const char *at = text; *at; at++)
			count += *at == '\n';
		if (count >= wanted)
			return text;
	}
	fail_msg("%s never had %d lines", name, wanted);
	return "";
}

static void no_command_means_no_process(void **state)
{
	(void)state;
	assert_int_equal(hooks_start(&settings), 0);
	assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
	assert_int_equal(errno, ECHILD);
}

static void facts_arrive_as_text_and_nothing_else_does(void **state)
{
	CLOSE_ON_RETURN int leaked = fcntl(STDERR_FILENO, F_DUPFD, 77);

	(void)state;
	configure("echo \"$1|$OOMWARD_HOOK|$OOMWARD_PID|$OOMWARD_COMM|$OOMWARD_CGROUP|"
		  "$OOMWARD_SIGNAL|$NOTIFY_SOCKET|$KEPT\" >out\n"
		  "[ -e /proc/$$/fd/77 ] && echo leaked >>out\n"
		  "exec grep SigBlk /proc/self/status >>out");
	setenv("NOTIFY_SOCKET", "unused", 1);
	setenv("KEPT", "kept", 1);
	assert_int_equal(hooks_start(&settings), 0);
	hooks_run(&settings, settings.after_kill, &record);
	assert_string_equal(wait_for_lines("out", 3),
			    "one|after-kill|42|$(x) \"a\nb|/slot/a;b|SIGKILL||kept\n"
			    "SigBlk:\t0000000000000000\n");
}

static void hung_hooks_are_killed_and_the_waiting_ones_run(void **state)
{
	(void)state;
	configure("echo >>started; exec sleep 600");
	setenv(SHORT_TIMEOUT, "1", 1);
	assert_int_equal(hooks_start(&settings), 0);
	for (int i = 0; i < HOOKS_AT_ONCE + 1; i++)
		hooks_run(&settings, settings.after_kill, &record);
	assert_int_equal(strlen(wait_for_lines("started", HOOKS_AT_ONCE + 1)), HOOKS_AT_ONCE + 1);
}

/* Every descendant holds the pipe, so its end means that all of them have gone. */
static void only_so_many_run_and_none_outlives_a_killed_agent(void **state)
{
	char buffer[KIB];
	int ends[2];

	(void)state;
	configure("echo >>started; sleep 600");
	assert_int_equal(pipe(ends), 0);
	if (!fork()) {
		dup2(ends[1], STDERR_FILENO);
		hooks_start(&settings);
		for (int i = 0; i < HOOKS_AT_ONCE + 3; i++)
			hooks_run(&settings, settings.after_kill, &record);
		wait_for_lines("started", HOOKS_AT_ONCE);
		raise(SIGKILL);
	}
	close(ends[1]);
	wait(NULL);
	alarm(20);
	while (read(ends[0], buffer, sizeof(buffer)) > 0)
		;
	alarm(0);
	close(ends[0]);
	assert_int_equal(strlen(log_folder_read("started")), HOOKS_AT_ONCE);
}

#define HOOK_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		HOOK_TEST(no_command_means_no_process),
		HOOK_TEST(facts_arrive_as_text_and_nothing_else_does),
		HOOK_TEST(hung_hooks_are_killed_and_the_waiting_ones_run),
		HOOK_TEST(only_so_many_run_and_none_outlives_a_killed_agent),
	};

	if (argc > 1 && getenv(SHORT_TIMEOUT))
		_exit(hook_runner_serve(argv, 2 * SECOND_NS));
	hooks_divert(argv);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
