// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "config/config.h"
#include "config/keys.h"
#include "settings_from.h"
#include "unit.h"

#define RULE "[rule r]\nprotect = last\n"

static struct settings scratch;
static char cause[CONFIG_PROBLEM_BYTES];

static struct text *problem(void)
{
	static struct text text;

	text = text_in(cause, sizeof(cause));
	return &text;
}

/* The list's strings, each followed by '|'. */
static const char *joined(const struct settings *settings, struct string_list list)
{
	static char buffer[SETTINGS_STRING_BYTES + 1];
	struct text text = text_in(buffer, sizeof(buffer));

	for (size_t i = 0; i < list.count; i++)
		text_addf(&text, "%s|", settings_string(settings, list, i));
	return buffer;
}

static char *printed(const struct settings *settings)
{
	char *file;
	size_t bytes;
	FILE *stream = open_memstream(&file, &bytes);

	config_print(settings, stream);
	fclose(stream);
	return file;
}

static void assert_same_settings(const char *file, const char *other_file)
{
	char *expected = printed(settings_from(file)), *actual = printed(settings_from(other_file));

	assert_string_equal(actual, expected);
	free(expected);
	free(actual);
}

static void assert_refused(const char *file, const char *expected)
{
	const char *actual = settings_try(&scratch, file, strlen(file));

	if (!strstr(actual, expected))
		fail_msg("expected \"%s\", got \"%s\"", expected, actual);
}

static void nothing_is_required(void **state)
{
	const struct settings *settings = settings_from("\n");

	(void)state;
	assert_false(settings->dry_run);
	assert_true(settings->stall_kill);
	assert_int_equal(settings->policy, POLICY_BLAME);
	assert_int_equal(amount_bytes(settings->warn_at, 100), 80);
	assert_int_equal(settings->grace_ns, 2 * SECOND_NS);
	assert_int_equal(settings->log_path.count, 0);
	assert_int_equal(settings->node.count, 1);
	assert_string_equal(joined(settings, settings->pin_path), DEFAULT_PIN_PATH "|");
	assert_int_equal(settings_from("recorder = none")->recorder_path.count, 0);
}

static void rules_get_their_values(void **state)
{
	const struct settings *settings = settings_from(
		"group = a\n[rule one]\nname = x\nuser = root\nname = 'Web Content'\nuser = 1000\n"
		"cgroup = /sys/fs/cgroup/a//b/\nname = (sd-pam)\nrelief = usr1\nshare = 25%\n"
		"[agent]\ngroup = b\nlog = logs/o.jsonl\n"
		"[rule two]\nargument = a,b\nrelief = /bin/x y\nonly = no\nunit = process_group\n");
	const struct rule *one = &settings->rules[0], *two = &settings->rules[1];

	(void)state;
	assert_int_equal(settings->rule_count, 2);
	assert_string_equal(joined(settings, settings->groups), "a|b|");
	assert_string_equal(joined(settings, settings->log_path), "/etc/logs/o.jsonl|");
	assert_string_equal(joined(settings, one->name), "one|");
	assert_string_equal(joined(settings, one->names), "x|Web Content|(sd-pam)|");
	assert_string_equal(joined(settings, one->uids), "0|1000|");
	assert_string_equal(joined(settings, one->cgroups), "/a/b|");
	assert_int_equal(one->effects.relief_signal, SIGUSR1);
	assert_int_equal(one->line, 2);
	assert_string_equal(joined(settings, two->arguments), "a,b|");
	assert_string_equal(joined(settings, two->effects.relief_command), "/bin/x|y|");
	assert_int_equal(two->effects.only, TOGGLE_NO);
	assert_int_equal(two->effects.unit, UNIT_PROCESS_GROUP);
}

static void executables_are_named_as_the_kernel_does(void **state)
{
	const struct settings *settings = settings_from(RULE "executable = /proc/self/exe");
	char real[PATH_MAX];

	(void)state;
	assert_string_equal(settings_string(settings, settings->rules[0].executables, 0),
			    realpath("/proc/self/exe", real));
}

static void spelling_does_not_matter(void **state)
{
	static const char *const variants[] = {
		"\xef\xbb\xbf[agent]\r\ndry-run = yes\r\n[rule a]\r\ncgroup = /b\r\nlimit = 1G\r\n",
		"# old\r[agent]\rdry-run = yes\r[rule a]\rcgroup = /b\rlimit = 1G",
		"DRY_RUN=True\n\n\n[ RULE  a ] # why\n\tCgroup: b/\n    Limit  =  1024 mb  ; why\n",
		"dryrun = \"on\" # it's \"safe\"\n[rule \"a\"]\ncgroup = '0::/b'\nlimit = 1073741824\n",
		"[agent]\n[Agent]\ndry run = 1\n[rule:a]\ncgroup = /sys/fs/cgroup/b\nlimit = 1.0Gi\n",
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(variants); i++)
		assert_same_settings("dry-run = yes\n[rule a]\ncgroup = /b\nlimit = 1G\n",
				     variants[i]);
}

static void commands_split_without_a_shell(void **state)
{
	const struct settings *settings = settings_from(
		"after-kill = \"/opt/my tools/x\" -c 'a ; $(b) # c' \"d \\\" \\n\" e\\ f '' g#h # why");
	char *file = printed(settings);

	(void)state;
	assert_string_equal(joined(settings, settings->after_kill),
			    "/opt/my tools/x|-c|a ; $(b) # c|d \" \\n|e f||g#h|");
	settings = settings_from(file);
	assert_string_equal(joined(settings, settings->after_kill),
			    "/opt/my tools/x|-c|a ; $(b) # c|d \" \\n|e f||g#h|");
	free(file);
}

static void mistakes_name_their_line_and_cause(void **state)
{
	static const char *const mistakes[][2] = {
		{ "\n\ndry-rnu = yes",
		  "/etc/t.conf:3: no key is called 'dry-rnu'; did you mean 'dry-run'?" },
		{ "\r\n\r\npolicy = blam", ":3: policy: 'blam' is not one of blame, lesser-evil," },
		{ "policy = lesserevl", "did you mean 'lesser-evil'?" },
		{ RULE "comm = x", "did you mean 'name'?" },
		{ RULE "exe = /x", "did you mean 'executable'?" },
		{ "avoid = sshd", "write a rule with 'protect = last'" },
		{ "protect = last", "belongs under a [rule NAME] heading" },
		{ RULE "dry-run = yes", ":3: 'dry-run' belongs under [agent]" },
		{ "#\ndry-run", ":2: expected 'key = value'" },
		{ "dry-run = # later", "dry-run: the value is missing" },
		{ "dry-run = maybe", "neither yes nor no" },
		{ "grace = 1\n[agent]\ngrace = 2", ":3: grace: line 1 has already set it" },
		{ "[agnet]", "no section is called 'agnet'" },
		{ "[agent] dry-run = yes", "has its line to itself" },
		{ "[rule]", "needs a name" },
		{ RULE "name = x\n[rule r]", ":4: line 1 already has a rule called 'r'" },
		{ "\n[rule empty]\n" RULE "name = x", ":2: rule 'empty' matches nothing" },
		{ "[rule r]\nname = x\n", ":1: rule 'r' sets nothing" },
		{ RULE "name = x\npolicy = size", "must match by cgroup alone" },
		{ RULE "name = x\nunit = slot", "needs a cgroup" },
		{ RULE "name = x\nunit = swarm", "is not one of" },
		{ "warn-at = 80", "a bare number counts bytes, so add a unit or %" },
		{ "limit = 0", "more than zero, or 'none'" },
		{ "grace = 2d", "'2d' is more than 1 d" },
		{ "log-keep = -1", "not a whole number" },
		{ "min-swap-free = 5%", "/etc/t.conf: min-swap-free only narrows min-available" },
		{ "log = t.conf", "would overwrite this file" },
		{ "cgroup = /a/../b", "has '..' in it" },
		{ "cgroup = /a/*", "only rules take" },
		{ "after-kill = notify", "whole path" },
		{ "after-kill = /bin/x > /tmp/y", "without a shell" },
		{ "after-kill = /bin/x $OOMWARD_PID", "without a shell" },
		{ "after-kill = /bin/x 'y", "is not closed" },
		{ RULE "relief = SIGFOO", "not a signal" },
		{ RULE "relief = 9", "SIGKILL is no relief" },
		{ RULE "user = no-such-user", "has no user 'no-such-user'" },
		{ "site\033[2J = x", "'site\\x1b[2J'" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(mistakes); i++)
		assert_refused(mistakes[i][0], mistakes[i][1]);
	assert_non_null(strstr(settings_try(&scratch, "\xff\xfe#\0\n\0", 6), "UTF-16"));
}

static void patterns_that_cannot_match_are_explained(void **state)
{
	static const char *const mistakes[][2] = {
		{ RULE "name = chromium-browser", "15 bytes of a name; write 'chromium-browse'" },
		{ RULE "name = '(^|/)(init|sshd)$'", "regular expression" },
		{ RULE "name = 12345678901234\u00e9", "write '12345678901234*'" },
		{ RULE "name = ^sshd", "regular expression" },
		{ RULE "name = java.*", "regular expression" },
		{ RULE "argument = .*worker", "regular expression" },
		{ RULE "name = {sshd,cron}", "in braces" },
		{ RULE "name = sshd, cron", "looks like a list" },
		{ RULE "cgroup = /a /b", "looks like a list" },
		{ RULE "name = /usr/sbin/sshd", "match it with 'executable'" },
		{ RULE "executable = sshd", "start it with /" },
		{ RULE "name = \u201csshd\u201d", "curly quote" },
		{ RULE "name = sshd\u00a0", "no-break space" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(mistakes); i++)
		assert_refused(mistakes[i][0], mistakes[i][1]);
	settings_from(RULE "name = [a-z][[:digit:]]\\*456789012345*\nname = a[|]b[.]*\n"
			   "cgroup = /system.slice/a\\x2db.*\nexecutable = /opt/python3.*\n");
}

/* A file of `head` and `count` numbered pieces is refused as `expected`, or with NULL accepted. */
static void assert_repeats(const char *head, const char *before, const char *after, int count,
			   const char *expected)
{
	static char file[512 * KIB];
	struct text text = text_in(file, sizeof(file));

	text_add(&text, head);
	for (int i = 0; i < count; i++)
		text_addf(&text, "%s%04d%s", before, i, after);
	assert_false(text.overflowed);
	if (expected)
		assert_refused(file, expected);
	else
		settings_from(file);
}

static void limits_are_stated_and_reachable(void **state)
{
	(void)state;
	assert_repeats("", "[rule ", "]\nname = x\nonly = yes\n", 64, NULL);
	assert_repeats("", "[rule ", "]\nname = x\nonly = yes\n", 65,
		       ":193: there may be 64 rules");
	assert_repeats(RULE "argument =  ", "", "", 1021, NULL);
	assert_repeats(RULE "argument =   ", "", "", 1021, ":3: a line may have 4096 bytes");
	assert_repeats(RULE, "name = ", "\nuser = 10\n", 1000, NULL);
	assert_repeats(RULE, "name = ", "\n", 2000, "8192 bytes in all");
	assert_repeats("", "# ", "\n", 40000, "the file may have 256 KiB");
	assert_repeats("after-kill = /x", " ", "", 32, "32 words");
	assert_repeats("", "group = ", "\n", 17, "16 of them");
	assert_repeats("cgroup = ", "/", "", 300, "1023 bytes");
}

static void the_command_line_overrides_the_file(void **state)
{
	struct settings *settings =
		settings_from("cgroup = a\ngroup = g\nlimit = 1G\n" RULE "name = x");
	char log[PATH_MAX];

	(void)state;
	assert_int_equal(config_set(settings, "cgroup", "b,c/", problem()), 0);
	assert_int_equal(config_set(settings, "log", "./o #1", problem()), 0);
	assert_int_equal(config_set(settings, "cgroup", "/sys/fs/cgroup", problem()), 0);
	assert_int_equal(config_set(settings, "limit", "50%", problem()), 0);
	assert_string_equal(joined(settings, settings->cgroups), "/b,c|/|");
	assert_string_equal(joined(settings, settings->groups), "g|");
	assert_string_equal(joined(settings, settings->rules[0].names), "x|");
	assert_int_equal(amount_bytes(settings->limit, 10), 5);
	assert_non_null(getcwd(log, sizeof(log) - 8));
	assert_string_equal(joined(settings, settings->log_path), strncat(log, "/o #1|", 7));
	assert_int_equal(config_set(settings, "log", "-", problem()), 0);
	assert_string_equal(joined(settings, settings->log_path), "-|");
	assert_int_equal(config_set(settings, "limit", "lots", problem()), -EINVAL);
	assert_string_equal(cause, "--limit: 'lots' is not a size such as 512M or 1.5 GiB");

	config_defaults(settings);
	assert_int_equal(config_set(settings, "cgroup", "a", problem()), 0);
	assert_int_equal(config_set(settings, "cgroup", "b", problem()), 0);
	assert_string_equal(joined(settings, settings->cgroups), "/a|/b|");
}

static int read_path(const char *path)
{
	config_defaults(&scratch);
	return config_read(&scratch, path, problem());
}

static void root_trusts_only_its_own_files(void **state)
{
	char path[] = "/tmp/oomward-config-XXXXXX";
	CLOSE_ON_RETURN int fd = mkstemp(path);

	(void)state;
	assert_int_equal(read_path(path), 0);
	assert_string_equal(settings_string(&scratch, scratch.config_path, 0), path);
	assert_int_equal(fchmod(fd, 0666), 0);
	assert_int_equal(read_path(path), geteuid() ? 0 : -EINVAL);
	if (!geteuid()) {
		assert_non_null(strstr(cause, "others can write"));
		assert_int_equal(fchmod(fd, 0644) || fchown(fd, 1000, 0), 0);
		assert_int_equal(read_path(path), -EINVAL);
		assert_non_null(strstr(cause, "root does not own it"));
	}
	unlink(path);
	assert_int_equal(read_path(path), -ENOENT);
	assert_int_equal(read_path("/tmp"), -EINVAL);
}

static char *contents(const char *path)
{
	FILE *stream = fopen(path, "re");
	char *file = NULL;
	size_t capacity;

	assert_non_null(stream);
	assert_true(getdelim(&file, &capacity, '\0', stream) > 0);
	fclose(stream);
	return file;
}

static void assert_mentions_keys(const char *file, const char *before, const char *after)
{
	char mention[64];

	for (int in_rule = 0; in_rule < 2; in_rule++) {
		for (const struct key *key = in_rule ? rule_keys : agent_keys; key->name; key++) {
			snprintf(mention, sizeof(mention), "%s%s%s", before, key->name, after);
			if (!strstr(file, mention))
				fail_msg("'%s' is not described", key->name);
		}
	}
}

static void the_shipped_file_and_the_manual_are_complete(void **state)
{
	char *shipped = contents("packaging/oomward.conf"), *again;
	char *manual = contents("docs/configuration.md");

	(void)state;
	assert_same_settings("dry-run = yes\nlog = /var/log/oomward/oomward.jsonl", shipped);
	for (char *mark = shipped; (mark = strstr(mark + 1, "\n#"));)
		if (!strchr(" \n", mark[2]))
			mark[1] = '\n';
	assert_mentions_keys(shipped, "\n", " = ");
	assert_mentions_keys(manual, "\n| `", "` |");
	again = printed(settings_from(shipped));
	assert_same_settings(shipped, again);
	free(shipped);
	free(again);
	free(manual);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_is_required),
		cmocka_unit_test(rules_get_their_values),
		cmocka_unit_test(executables_are_named_as_the_kernel_does),
		cmocka_unit_test(spelling_does_not_matter),
		cmocka_unit_test(commands_split_without_a_shell),
		cmocka_unit_test(mistakes_name_their_line_and_cause),
		cmocka_unit_test(patterns_that_cannot_match_are_explained),
		cmocka_unit_test(limits_are_stated_and_reachable),
		cmocka_unit_test(the_command_line_overrides_the_file),
		cmocka_unit_test(root_trusts_only_its_own_files),
		cmocka_unit_test(the_shipped_file_and_the_manual_are_complete),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
