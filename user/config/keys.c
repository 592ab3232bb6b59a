// SPDX-License-Identifier: BSD-2-Clause
#include "config/keys.h"

#include "config/problem.h"

#define AGENT(key, key_kind, field)                                                                \
	.name = (key), .kind = (key_kind), .offset = offsetof(struct settings, field)
#define RULE(key, key_kind, field)                                                                 \
	.name = (key), .kind = (key_kind), .offset = offsetof(struct rule, field)
#define ONE_OF(names, last) .choices = (names), .most = (last)

#define DAY_NS (86400 * SECOND_NS)

/* Memory amounts start at 1 MiB: "warn-at = 80" lacks its unit, and must not mean 80 bytes. */
const struct key agent_keys[] = {
	{ AGENT("dry-run", KIND_SWITCH, dry_run) },
	{ AGENT("policy", KIND_CHOICE, policy), ONE_OF(policy_names, POLICY_COUNT - 1) },
	{ AGENT("cgroup", KIND_CGROUP, cgroups), .repeats = true },
	{ AGENT("limit", KIND_AMOUNT, limit), .least = MIB, .may_be_none = true },
	{ AGENT("warn-at", KIND_AMOUNT, warn_at), .least = MIB },
	{ AGENT("warn-before", KIND_DURATION, warn_before_ns), .most = DAY_NS },
	{ AGENT("cool-down", KIND_DURATION, cool_down_ns), .most = DAY_NS },
	{ AGENT("grace", KIND_DURATION, grace_ns), .most = DAY_NS },
	{ AGENT("stall-kill", KIND_SWITCH, stall_kill) },
	{ AGENT("stall-time", KIND_DURATION, stall_time_ns), .least = SECOND_NS, .most = DAY_NS },
	{ AGENT("margin-per-core", KIND_SIZE, margin_per_core_bytes), .least = MIB,
	  .most = 1024 * GIB, .may_be_none = true },
	{ AGENT("min-available", KIND_AMOUNT, min_available), .least = MIB, .may_be_none = true },
	{ AGENT("min-swap-free", KIND_AMOUNT, min_swap_free), .least = MIB, .may_be_none = true },
	{ AGENT("before-kill", KIND_COMMAND, before_kill), .may_be_none = true },
	{ AGENT("after-kill", KIND_COMMAND, after_kill), .may_be_none = true },
	{ AGENT("node", KIND_LABEL, node), .alias = "hostname" },
	{ AGENT("site", KIND_LABEL, site) },
	{ AGENT("group", KIND_LABEL, groups), .repeats = true },
	{ AGENT("log", KIND_PATH, log_path), .may_be_none = true, .may_be_output = true },
	{ AGENT("log-size", KIND_SIZE, log_size_bytes), .least = 64 * KIB },
	{ AGENT("log-keep", KIND_COUNT, log_keep), .most = 100 },
	{ AGENT("recorder", KIND_PATH, recorder_path), .may_be_none = true },
	{ AGENT("recorder-size", KIND_SIZE, recorder_size_bytes), .least = 64 * KIB, .most = GIB },
	{ AGENT("pin", KIND_PATH, pin_path) },
	{ 0 },
};

const struct key rule_keys[] = {
	{ RULE("cgroup", KIND_CGROUP_PATTERN, cgroups), .repeats = true },
	{ RULE("user", KIND_USER, uids), .repeats = true, .alias = "uid" },
	{ RULE("name", KIND_NAME_PATTERN, names), .repeats = true, .alias = "comm" },
	{ RULE("executable", KIND_EXECUTABLE_PATTERN, executables), .repeats = true },
	{ RULE("argument", KIND_ARGUMENT_PATTERN, arguments), .repeats = true, .alias = "cmdline" },
	{ RULE("protect", KIND_CHOICE, effects.protect),
	  ONE_OF(protection_names, PROTECT_COUNT - 1) },
	{ RULE("priority", KIND_CHOICE, effects.priority),
	  ONE_OF(priority_names, PRIORITY_COUNT - 1) },
	{ RULE("unit", KIND_CHOICE, effects.unit), ONE_OF(unit_names, UNIT_SLOT) },
	{ RULE("policy", KIND_CHOICE, effects.policy), ONE_OF(policy_names, POLICY_COUNT - 1) },
	{ RULE("share", KIND_AMOUNT, effects.share), .least = MIB },
	{ RULE("limit", KIND_AMOUNT, effects.limit), .least = MIB },
	{ RULE("grace", KIND_DURATION, effects.grace_ns), .least = MILLISECOND_NS, .most = DAY_NS },
	{ RULE("relief", KIND_RELIEF, effects) },
	{ RULE("only", KIND_TOGGLE, effects.only) },
	{ RULE("kill-throttled", KIND_TOGGLE, effects.kill_throttled) },
	{ RULE("enforce-job-limit", KIND_TOGGLE, effects.enforce_job_limit) },
	{ 0 },
};

_Static_assert(COUNT_OF(agent_keys) <= KEYS_MAX && COUNT_OF(rule_keys) <= KEYS_MAX, "KEYS_MAX");

static const struct key *look_up(const struct key *keys, const char *name)
{
	for (; keys->name; keys++)
		if (spelling_matches(name, keys->name))
			return keys;
	return NULL;
}

static const char *likely_key(const struct key *keys, const char *name)
{
	struct near_miss miss = { .typed = name };

	for (; keys->name; keys++) {
		if (keys->alias && spelling_matches(name, keys->alias))
			return keys->name;
		near_miss_consider(&miss, keys->name);
	}
	return miss.word;
}

static const char *earlyoom_equivalent(const char *name)
{
	static const char *const equivalents[][2] = {
		{ "prefer", "priority = low" },
		{ "avoid", "protect = last" },
		{ "ignore", "protect = always" },
	};

	for (size_t i = 0; i < COUNT_OF(equivalents); i++)
		if (spelling_matches(name, equivalents[i][0]))
			return equivalents[i][1];
	return NULL;
}

const struct key *key_find(const struct key *keys, const char *name, struct text *problem)
{
	const struct key *key = look_up(keys, name);
	bool in_rule = keys == rule_keys;

	if (key)
		return key;
	if (look_up(in_rule ? agent_keys : rule_keys, name)) {
		text_addf(problem, "%s belongs under %s", QUOTED(name),
			  in_rule ? "[agent], not in a rule" : "a [rule NAME] heading");
		return NULL;
	}
	text_addf(problem, "no key is called %s", QUOTED(name));
	if (earlyoom_equivalent(name))
		text_addf(problem, "; write a rule with '%s'", earlyoom_equivalent(name));
	else if (likely_key(keys, name))
		text_addf(problem, "; did you mean '%s'?", likely_key(keys, name));
	return NULL;
}
