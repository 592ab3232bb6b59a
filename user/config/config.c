// SPDX-License-Identifier: BSD-2-Clause
#include "config/config.h"

#include <string.h>
#include <sys/utsname.h>

#include "config/problem.h"
#include "config/store.h"
#include "config/value.h"

void config_defaults(struct settings *settings)
{
	struct text no_problem = text_in((char[1]){ 0 }, 1);
	struct utsname system;

	memset(settings, 0, sizeof(*settings));
	settings->policy = POLICY_BLAME;
	settings->warn_at.percent = 80;
	settings->warn_before_ns = 10 * SECOND_NS;
	settings->cool_down_ns = 5 * SECOND_NS;
	settings->grace_ns = 2 * SECOND_NS;
	settings->stall_kill = true;
	settings->stall_time_ns = 5 * SECOND_NS;
	settings->log_size_bytes = 16 * MIB;
	settings->log_keep = 4;
	settings->recorder_size_bytes = 128 * KIB;
	uname(&system);
	store_append(settings, &settings->node, *system.nodename ? system.nodename : "localhost",
		     &no_problem);
	store_append(settings, &settings->recorder_path, DEFAULT_RECORDER_PATH, &no_problem);
	store_append(settings, &settings->pin_path, DEFAULT_PIN_PATH, &no_problem);
}

/* The file's path is stored after everything that the file says. */
static bool came_from_file(const struct settings *settings, const struct string_list *list)
{
	return settings->config_path.count && list->offset < settings->config_path.offset;
}

int config_set(struct settings *settings, const char *key, const char *value, struct text *problem)
{
	char copy[CONFIG_LINE_BYTES + 1] = "", buffer[CONFIG_PROBLEM_BYTES / 2];
	struct text cause = text_in(buffer, sizeof(buffer));
	struct assignment to = {
		.settings = settings,
		.section = settings,
		.key = key_find(agent_keys, key, problem),
		.problem = &cause,
	};

	if (!to.key)
		return -EINVAL;
	if (strlen(value) > CONFIG_LINE_BYTES)
		return REFUSE(problem, "--%s: a value may have %d bytes", key, CONFIG_LINE_BYTES);
	strncat(copy, value, CONFIG_LINE_BYTES);
	if (to.key->repeats && came_from_file(settings, key_field(to.key, settings)))
		memset(key_field(to.key, settings), 0, sizeof(struct string_list));
	return value_assign(&to, copy) ? REFUSE(problem, "--%s: %s", key, buffer) : 0;
}

static const char *contradiction(const struct settings *settings)
{
	const char *log = settings_string(settings, settings->log_path, 0);
	const char *recorder = settings_string(settings, settings->recorder_path, 0);
	const char *file = settings_string(settings, settings->config_path, 0);

	if (amount_is_set(settings->min_swap_free) && !amount_is_set(settings->min_available))
		return "min-swap-free only narrows min-available, which is not set";
	if (settings->min_available.percent >= 100)
		return "min-available = 100% would kill every job";
	if (log && recorder && !strcmp(log, recorder))
		return "log and recorder name the same file";
	if (file && ((log && !strcmp(log, file)) || (recorder && !strcmp(recorder, file))))
		return "the log or the recorder would overwrite this file";
	return NULL;
}

int config_finish(struct settings *settings, struct text *problem)
{
	const char *file = settings_string(settings, settings->config_path, 0);
	const char *cause = contradiction(settings);

	if (!cause)
		return 0;
	return REFUSE(problem, "%s%s%s", file ? NAME_TEXT(file) : "", file ? ": " : "", cause);
}
