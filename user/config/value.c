// SPDX-License-Identifier: BSD-2-Clause
#include "config/value.h"

#include <signal.h>
#include <string.h>

#include "config/matchers.h"
#include "config/problem.h"
#include "config/quantity.h"
#include "config/store.h"
#include "config/words.h"

#define LABEL_MAX_BYTES 64
#define LIST_MAX_LABELS 16

static bool is_any(const char *typed, const char *const *words)
{
	for (; *words; words++)
		if (!strcasecmp(typed, *words))
			return true;
	return false;
}

#define IS_ANY(typed, ...) is_any(typed, (const char *const[]){ __VA_ARGS__, NULL })

static int assign_switch(const struct assignment *to, const char *typed, void *field)
{
	bool yes = IS_ANY(typed, "yes", "y", "true", "on", "1");

	if (!yes && !IS_ANY(typed, "no", "n", "false", "off", "0"))
		return REFUSE(to->problem, "%s is neither yes nor no", QUOTED(typed));
	if (to->key->kind == KIND_TOGGLE)
		*(enum toggle *)field = yes ? TOGGLE_YES : TOGGLE_NO;
	else
		*(bool *)field = yes;
	return 0;
}

static int assign_choice(const struct assignment *to, const char *typed, unsigned int *choice)
{
	struct near_miss miss = { .typed = typed };
	const struct key *key = to->key;

	for (unsigned int i = 1; i <= key->most; i++) {
		if (spelling_matches(typed, key->choices[i])) {
			*choice = i;
			return 0;
		}
		near_miss_consider(&miss, key->choices[i]);
	}
	text_addf(to->problem, "%s is not one of ", QUOTED(typed));
	for (unsigned int i = 1; i <= key->most; i++)
		text_addf(to->problem, "%s%s", i > 1 ? ", " : "", key->choices[i]);
	return miss.word ? REFUSE(to->problem, "; did you mean '%s'?", miss.word) : -EINVAL;
}

static int check_range(const struct assignment *to, const char *typed, uint64_t value)
{
	const struct key *key = to->key;
	bool is_low = value < key->least;
	uint64_t bound = is_low ? key->least : key->most;
	bool is_duration = key->kind == KIND_DURATION;

	if (!is_low && (!key->most || value <= key->most))
		return 0;
	text_addf(to->problem, "%s is %s than %s", QUOTED(typed), is_low ? "less" : "more",
		  is_duration ? DURATION_TEXT(bound) : SIZE_TEXT(bound));
	if (value && !typed[strspn(typed, "0123456789.")])
		text_addf(to->problem, "; a bare number counts %s, so add a unit%s",
			  is_duration ? "seconds" : "bytes",
			  key->kind == KIND_AMOUNT ? " or %" : "");
	return -EINVAL;
}

static int assign_amount(const struct assignment *to, const char *typed, struct amount *amount)
{
	if (quantity_parse_amount(typed, amount, to->problem))
		return -EINVAL;
	if (!amount_is_set(*amount))
		return REFUSE(to->problem, "it must be more than zero%s",
			      to->key->may_be_none ? ", or 'none'" : "");
	return amount->bytes ? check_range(to, typed, amount->bytes) : 0;
}

/* Returns 0 if `typed` names no signal. */
static int parse_signal(const char *typed)
{
	const char *name = strncasecmp(typed, "SIG", 3) ? typed : typed + 3;
	uint32_t number = 0;

	if (quantity_parse_count(typed, (uint32_t)SIGRTMAX, &number))
		return (int)number;
	if (!strcasecmp(name, "RTMIN") ||
	    (!strncasecmp(name, "RTMIN+", 6) &&
	     quantity_parse_count(name + 6, (uint32_t)(SIGRTMAX - SIGRTMIN), &number)))
		return SIGRTMIN + (int)number;
	for (int signal = 1; signal < SIGRTMIN; signal++)
		if (sigabbrev_np(signal) && !strcasecmp(name, sigabbrev_np(signal)))
			return signal;
	return 0;
}

static int assign_relief(const struct assignment *to, char *value, struct effects *effects)
{
	if (strchr(value, '/')) {
		effects->relief = RELIEF_COMMAND;
		return words_store_command(to->settings, &effects->relief_command, value,
					   to->problem);
	}
	value = words_unquote(value);
	if (IS_ANY(value, "reclaim", "memory.reclaim")) {
		effects->relief = RELIEF_RECLAIM;
		return 0;
	}
	effects->relief = RELIEF_SIGNAL;
	effects->relief_signal = parse_signal(value);
	if (!effects->relief_signal)
		return REFUSE(
			to->problem,
			"%s is not a signal such as SIGUSR1, 'reclaim', or a program's whole path",
			QUOTED(value));
	if (effects->relief_signal == SIGKILL)
		return REFUSE(to->problem, "SIGKILL is no relief; to kill early, set 'limit'");
	return 0;
}

static int parse_label(const struct assignment *to, const char *typed, struct text *out)
{
	const struct string_list *list = key_field(to->key, to->section);

	if (strlen(typed) > LABEL_MAX_BYTES)
		return REFUSE(to->problem, "%s is longer than %d bytes", QUOTED(typed),
			      LABEL_MAX_BYTES);
	if (list->count == LIST_MAX_LABELS)
		return REFUSE(to->problem, "there may be %d of them", LIST_MAX_LABELS);
	text_add(out, typed);
	return 0;
}

static int parse_string(const struct assignment *to, const char *typed, struct text *out)
{
	switch (to->key->kind) {
	case KIND_CGROUP:
		return matcher_parse_cgroup(typed, out, to->problem);
	case KIND_CGROUP_PATTERN:
		return matcher_parse_cgroup_pattern(typed, out, to->problem);
	case KIND_USER:
		return matcher_parse_user(typed, out, to->problem);
	case KIND_NAME_PATTERN:
		return matcher_parse_name(typed, out, to->problem);
	case KIND_EXECUTABLE_PATTERN:
		return matcher_parse_executable(typed, out, to->problem);
	case KIND_ARGUMENT_PATTERN:
		return matcher_parse_argument(typed, out, to->problem);
	default:
		return parse_label(to, typed, out);
	}
}

static int assign_string(const struct assignment *to, const char *typed, struct string_list *list)
{
	char buffer[CONFIG_LINE_BYTES + 1];
	struct text string = text_in(buffer, sizeof(buffer));

	return parse_string(to, typed, &string)
		       ?: store_append(to->settings, list, buffer, to->problem);
}

static int assign_unquoted(const struct assignment *to, const char *typed, void *field)
{
	switch (to->key->kind) {
	case KIND_SWITCH:
	case KIND_TOGGLE:
		return assign_switch(to, typed, field);
	case KIND_CHOICE:
		return assign_choice(to, typed, field);
	case KIND_COUNT:
		if (quantity_parse_count(typed, (uint32_t)to->key->most, field))
			return 0;
		return REFUSE(to->problem, "%s is not a whole number from 0 to %u", QUOTED(typed),
			      (uint32_t)to->key->most);
	case KIND_SIZE:
		return quantity_parse_size(typed, field, to->problem)
			       ?: check_range(to, typed, *(uint64_t *)field);
	case KIND_DURATION:
		return quantity_parse_duration(typed, field, to->problem)
			       ?: check_range(to, typed, *(uint64_t *)field);
	case KIND_AMOUNT:
		return assign_amount(to, typed, field);
	case KIND_PATH:
		if (to->key->may_be_output && !strcmp(typed, "-"))
			return store_append(to->settings, field, typed, to->problem);
		return store_path(to->settings, field, typed, to->file, to->problem);
	default:
		return assign_string(to, typed, field);
	}
}

static void clear(const struct key *key, void *field)
{
	if (key_is_list(key))
		*(struct string_list *)field = (struct string_list){ 0 };
	else if (key->kind == KIND_AMOUNT)
		*(struct amount *)field = (struct amount){ 0 };
	else if (key->kind == KIND_SIZE)
		*(uint64_t *)field = 0;
}

/* "name = sshd, cron" would be one name that no process has. */
static bool looks_like_list(const struct key *key, const char *value)
{
	if (!key->repeats || key->kind == KIND_ARGUMENT_PATTERN)
		return false;
	return (strchr(value, ',') && !strchr(value, '{')) || strstr(value, " /") ||
	       strstr(value, "\" \"") || strstr(value, "' '");
}

int value_assign(const struct assignment *to, char *value)
{
	const struct key *key = to->key;
	void *field = key_field(key, to->section);
	char *typed = value;

	if (!key->repeats)
		clear(key, field);
	if (to->file && key->kind != KIND_COMMAND && key->kind != KIND_RELIEF)
		typed = words_unquote(value);
	if (!*typed)
		return REFUSE(to->problem, "the value is missing%s",
			      key->may_be_none ? "; 'none' turns it off" : "");
	if (key->may_be_none && IS_ANY(typed, "none", "off", "no"))
		return 0;
	if (to->file && typed == value && looks_like_list(key, value))
		return REFUSE(
			to->problem,
			"%s looks like a list; repeat the key for each, or put quotes around a single value",
			QUOTED(value));
	if (key->kind == KIND_RELIEF)
		return assign_relief(to, value, field);
	if (key->kind == KIND_COMMAND)
		return words_store_command(to->settings, field, value, to->problem);
	return assign_unquoted(to, typed, field);
}
