// SPDX-License-Identifier: BSD-2-Clause
#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "policy/rules.h"
#include "settings_from.h"
#include "unit.h"

#define RULE(name) "\n[rule " name "]\nprotect = last\n"
#define MATCHING(settings, ...) rules_match(settings, &(struct subject){ __VA_ARGS__ })
#define PROGRAM(settings, executable, arguments)                                                   \
	rules_match_program(settings, executable, (char[]){ arguments }, sizeof(arguments))

static void keys_must_all_match_and_repeats_are_alternatives(void **state)
{
	const struct settings *settings =
		settings_from(RULE("a") "name = sshd\nname = cc1*\nuser = 7" RULE("b") "user = 77");

	(void)state;
	assert_int_equal(MATCHING(settings, "/", "sshd", 7), 1);
	assert_int_equal(MATCHING(settings, "/", "cc1plus", 7), 1);
	assert_int_equal(MATCHING(settings, "/", "sshd", 77), 2);
	assert_int_equal(MATCHING(settings, "/", "sshd2", 7), 0);
	assert_int_equal(MATCHING(settings, "/", "", 7), 0);
}

static void a_cgroup_covers_its_subtree(void **state)
{
	const struct settings *settings = settings_from(RULE("a") "cgroup = /a" RULE(
		"slots") "cgroup = /p/*" RULE("unit") "cgroup = /s/x\\x2dy.service");

	(void)state;
	assert_int_equal(MATCHING(settings, "/a", ""), 1);
	assert_int_equal(MATCHING(settings, "/a/b/c", ""), 1);
	assert_int_equal(MATCHING(settings, "/ab", ""), 0);
	assert_int_equal(MATCHING(settings, "/p", ""), 0);
	assert_int_equal(MATCHING(settings, "/p/1/job", ""), 2);
	assert_int_equal(MATCHING(settings, "/s/x\\x2dy.service", ""), 4);
	assert_int_equal(rule_cgroup_length(settings, &settings->rules[1], "/p/12/job"), 5);
	assert_int_equal(rules_match_domain(settings, "/p/12"), 2);
	assert_int_equal(rules_match_domain(settings, "/p/12/job"), 0);
}

static void the_root_differs_from_its_children(void **state)
{
	const struct settings *settings =
		settings_from(RULE("root") "cgroup = /" RULE("children") "cgroup = *");

	(void)state;
	assert_int_equal(MATCHING(settings, "/", ""), 1);
	assert_int_equal(MATCHING(settings, "/a/b", ""), 3);
	assert_int_equal(rules_match_domain(settings, "/"), 1);
	assert_int_equal(rules_match_domain(settings, "/a"), 2);
}

static void programs_match_by_path_and_arguments(void **state)
{
	const struct settings *settings = settings_from(
		RULE("one") "argument = --role=scheduler" RULE("joined") "argument = *-m celery*" RULE(
			"both") "executable = */java\nargument = *.jar" RULE("name") "name = x");

	(void)state;
	assert_int_equal(rules_needing_program(settings), 7);
	assert_int_equal(PROGRAM(settings, "/x", "x\0--role=scheduler\0-v"), 1);
	assert_int_equal(PROGRAM(settings, "/x", "x\0--role=scheduler2"), 0);
	assert_int_equal(PROGRAM(settings, "/x", "python\0-m\0celery\0worker"), 2);
	assert_int_equal(PROGRAM(settings, "/opt/jdk/bin/java", "java\0a.jar\0-v"), 4);
	assert_int_equal(PROGRAM(settings, "/opt/jdk/bin/javac", "java\0a.jar"), 0);
	assert_int_equal(rules_match_program(settings, "/java", (char[1]){ 0 }, 0), 0);
	assert_int_equal(MATCHING(settings, "/", "x", 0, 4), 12);
}

static void the_first_rule_to_set_an_effect_wins(void **state)
{
	const struct settings *settings = settings_from(
		"[rule a]\nname = x\npriority = normal\nrelief = SIGHUP\nlimit = 10%\n"
		"[rule b]\ncgroup = b\npriority = low\nrelief = reclaim\nlimit = 1G\ngrace = 3s\n");
	struct effects effects = rules_effects(settings, 3);

	(void)state;
	assert_int_equal(effects.priority, PRIORITY_NORMAL);
	assert_int_equal(effects.relief_signal, SIGHUP);
	assert_int_equal(amount_bytes(effects.limit, 100), 10);
	assert_int_equal(effects.grace_ns, 3 * SECOND_NS);
	assert_int_equal(effects.protect, PROTECT_UNSET);
	assert_int_equal(rules_limiting_processes(settings), 1);
}

static enum shield shield_of(const struct settings *settings, const char *comm, enum shield innate)
{
	struct effects effects = rules_effects(settings, MATCHING(settings, "/", comm));

	return rules_shield(settings, &effects, innate);
}

static void rules_never_expose_what_must_not_die(void **state)
{
	const struct settings *settings = settings_from(
		"[rule a]\nname = a\nprotect = always\n[rule n]\nname = n\nprotect = no" RULE(
			"l") "name = l");

	(void)state;
	assert_int_equal(shield_of(settings, "a", SHIELD_NONE), SHIELD_RULE_ALWAYS);
	assert_int_equal(shield_of(settings, "l", SHIELD_NONE), SHIELD_RULE_LAST);
	assert_int_equal(shield_of(settings, "n", SHIELD_GUARANTEED), SHIELD_NONE);
	assert_int_equal(shield_of(settings, "x", SHIELD_GUARANTEED), SHIELD_GUARANTEED);
	assert_int_equal(shield_of(settings, "n", SHIELD_INIT), SHIELD_INIT);
	assert_int_equal(shield_of(settings, "l", SHIELD_UNKILLABLE), SHIELD_UNKILLABLE);
}

static void only_shields_everything_else(void **state)
{
	const struct settings *settings =
		settings_from("[rule a]\nname = worker\nonly = yes" RULE("b") "name = db");

	(void)state;
	assert_int_equal(shield_of(settings, "worker", SHIELD_NONE), SHIELD_NONE);
	assert_int_equal(shield_of(settings, "db", SHIELD_NONE), SHIELD_UNLISTED);
	assert_int_equal(shield_of(settings, "other", SHIELD_NONE), SHIELD_UNLISTED);
}

static void the_last_rule_has_a_bit_too(void **state)
{
	char file[4096];
	struct text text = text_in(file, sizeof(file));
	const struct settings *settings;

	(void)state;
	for (int i = 0; i < SETTINGS_MAX_RULES; i++)
		text_addf(&text, "[rule %d]\nuser = %d\ngrace = %d\n", i, i, i + 1);
	settings = settings_from(file);
	assert_int_equal(rules_effects(settings, MATCHING(settings, "/", "", 63)).grace_ns,
			 64 * SECOND_NS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keys_must_all_match_and_repeats_are_alternatives),
		cmocka_unit_test(a_cgroup_covers_its_subtree),
		cmocka_unit_test(the_root_differs_from_its_children),
		cmocka_unit_test(programs_match_by_path_and_arguments),
		cmocka_unit_test(the_first_rule_to_set_an_effect_wins),
		cmocka_unit_test(rules_never_expose_what_must_not_die),
		cmocka_unit_test(only_shields_everything_else),
		cmocka_unit_test(the_last_rule_has_a_bit_too),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
