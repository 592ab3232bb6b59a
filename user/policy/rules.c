// SPDX-License-Identifier: BSD-2-Clause
#include "policy/rules.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "settings/cgroup_path.h"

#define RULE_BIT(index) (1ULL << (index))

static bool any_matches(const struct settings *settings, struct string_list patterns,
			const char *string, int flags)
{
	for (size_t i = 0; i < patterns.count; i++)
		if (!fnmatch(settings_string(settings, patterns, i), string, flags))
			return true;
	return false;
}

static bool allows(const struct settings *settings, struct string_list patterns, const char *string)
{
	return !patterns.count || any_matches(settings, patterns, string, 0);
}

static bool needs_program(const struct rule *rule)
{
	return rule->executables.count || rule->arguments.count;
}

static bool names_only_cgroups(const struct rule *rule)
{
	return rule->cgroups.count && !rule->uids.count && !rule->names.count &&
	       !needs_program(rule);
}

uint64_t rules_needing_program(const struct settings *settings)
{
	uint64_t rules = 0;

	for (uint32_t i = 0; i < settings->rule_count; i++)
		if (needs_program(&settings->rules[i]))
			rules |= RULE_BIT(i);
	return rules;
}

uint64_t rules_limiting_processes(const struct settings *settings)
{
	uint64_t rules = 0;

	for (uint32_t i = 0; i < settings->rule_count; i++)
		if (amount_is_set(settings->rules[i].effects.limit) &&
		    !names_only_cgroups(&settings->rules[i]))
			rules |= RULE_BIT(i);
	return rules;
}

static uint64_t rules_with_argument(const struct settings *settings, const char *argument)
{
	uint64_t rules = 0;

	for (uint32_t i = 0; i < settings->rule_count; i++)
		if (allows(settings, settings->rules[i].arguments, argument))
			rules |= RULE_BIT(i);
	return rules;
}

uint64_t rules_match_program(const struct settings *settings, const char *executable,
			     char *arguments, size_t arguments_bytes)
{
	uint64_t rules = 0;

	for (size_t start = 0, end; start < arguments_bytes; start = end + 1) {
		end = start + strlen(arguments + start);
		rules |= rules_with_argument(settings, arguments + start);
		if (end + 1 < arguments_bytes)
			arguments[end] = ' ';
	}
	rules |= rules_with_argument(settings, arguments_bytes ? arguments : "");
	for (uint32_t i = 0; i < settings->rule_count; i++)
		if (!allows(settings, settings->rules[i].executables, executable))
			rules &= ~RULE_BIT(i);
	return rules & rules_needing_program(settings);
}

size_t rule_cgroup_length(const struct settings *settings, const struct rule *rule,
			  const char *cgroup)
{
	size_t whole = strnlen(cgroup, CGROUP_PATH_BYTES - 1);
	char ancestor[CGROUP_PATH_BYTES];

	for (size_t length = 1; rule->cgroups.count && length <= whole; length++) {
		if (length > 1 && length < whole && cgroup[length] != '/')
			continue;
		memcpy(ancestor, cgroup, length);
		ancestor[length] = '\0';
		/* A lone star means the children of the root, though it could match nothing. */
		if (any_matches(settings, rule->cgroups, ancestor, FNM_PATHNAME | FNM_NOESCAPE) &&
		    (length > 1 || !any_matches(settings, rule->cgroups, "/\n", FNM_NOESCAPE)))
			return length;
	}
	return 0;
}

uint64_t rules_match(const struct settings *settings, const struct subject *subject)
{
	uint64_t rules = 0;
	char uid[16];
	struct text uid_text = text_in(uid, sizeof(uid));

	if (settings->rule_count)
		text_addf(&uid_text, "%u", subject->uid);
	for (uint32_t i = 0; i < settings->rule_count; i++) {
		const struct rule *rule = &settings->rules[i];

		if ((!needs_program(rule) || subject->program_rules & RULE_BIT(i)) &&
		    allows(settings, rule->uids, uid) &&
		    allows(settings, rule->names, subject->comm) &&
		    (!rule->cgroups.count || rule_cgroup_length(settings, rule, subject->cgroup)))
			rules |= RULE_BIT(i);
	}
	return rules;
}

uint64_t rules_match_domain(const struct settings *settings, const char *cgroup)
{
	uint64_t rules = 0;

	for (uint32_t i = 0; i < settings->rule_count; i++)
		if (names_only_cgroups(&settings->rules[i]) &&
		    rule_cgroup_length(settings, &settings->rules[i], cgroup) == strlen(cgroup))
			rules |= RULE_BIT(i);
	return rules;
}

static void fill_unset(struct effects *effects, const struct effects *from)
{
	effects->protect = effects->protect ?: from->protect;
	effects->priority = effects->priority ?: from->priority;
	effects->unit = effects->unit ?: from->unit;
	effects->policy = effects->policy ?: from->policy;
	effects->grace_ns = effects->grace_ns ?: from->grace_ns;
	effects->only = effects->only ?: from->only;
	effects->kill_throttled = effects->kill_throttled ?: from->kill_throttled;
	effects->enforce_job_limit = effects->enforce_job_limit ?: from->enforce_job_limit;
	if (!amount_is_set(effects->share))
		effects->share = from->share;
	if (!amount_is_set(effects->limit))
		effects->limit = from->limit;
	if (!effects->relief) {
		effects->relief = from->relief;
		effects->relief_signal = from->relief_signal;
		effects->relief_command = from->relief_command;
	}
}

struct effects rules_effects(const struct settings *settings, uint64_t rules)
{
	struct effects effects = { 0 };

	for (; rules; rules &= rules - 1)
		fill_unset(&effects, &settings->rules[__builtin_ctzll(rules)].effects);
	return effects;
}

static bool only_listed_may_die(const struct settings *settings)
{
	for (uint32_t i = 0; i < settings->rule_count; i++)
		if (settings->rules[i].effects.only == TOGGLE_YES)
			return true;
	return false;
}

enum shield rules_shield(const struct settings *settings, const struct effects *effects,
			 enum shield innate)
{
	if (shield_tier(innate) == TIER_NEVER)
		return innate;
	if (effects->protect == PROTECT_ALWAYS)
		return SHIELD_RULE_ALWAYS;
	if (effects->only != TOGGLE_YES && only_listed_may_die(settings))
		return SHIELD_UNLISTED;
	if (effects->protect == PROTECT_LAST)
		return SHIELD_RULE_LAST;
	return effects->protect == PROTECT_NO ? SHIELD_NONE : innate;
}
