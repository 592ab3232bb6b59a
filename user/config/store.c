// SPDX-License-Identifier: BSD-2-Clause
#include "config/store.h"

#include <limits.h>
#include <string.h>

#include "config/keys.h"
#include "config/problem.h"

struct gap {
	size_t offset;
	size_t bytes;
};

static void step_aside(struct string_list *list, struct gap gap)
{
	if (list->count && list->offset >= gap.offset)
		list->offset += (uint16_t)gap.bytes;
}

static void section_step_aside(const struct key *keys, void *section, struct gap gap)
{
	for (; keys->name; keys++)
		if (key_is_list(keys))
			step_aside(key_field(keys, section), gap);
}

static void open_gap(struct settings *settings, struct gap gap)
{
	memmove(settings->strings + gap.offset + gap.bytes, settings->strings + gap.offset,
		settings->strings_used_bytes - gap.offset);
	settings->strings_used_bytes += (uint32_t)gap.bytes;
	section_step_aside(agent_keys, settings, gap);
	step_aside(&settings->config_path, gap);
	for (uint32_t i = 0; i < settings->rule_count; i++) {
		struct rule *rule = &settings->rules[i];

		section_step_aside(rule_keys, rule, gap);
		step_aside(&rule->name, gap);
		step_aside(&rule->effects.relief_command, gap);
	}
}

int store_append(struct settings *settings, struct string_list *list, const char *string,
		 struct text *problem)
{
	struct gap gap = { settings->strings_used_bytes, strlen(string) + 1 };

	if (gap.bytes > SETTINGS_STRING_BYTES - settings->strings_used_bytes)
		return REFUSE(problem, "names, patterns and paths may take %d bytes in all",
			      SETTINGS_STRING_BYTES);
	if (list->count) {
		const char *last = settings_string(settings, *list, list->count - 1U);

		gap.offset = (size_t)(last - settings->strings) + strlen(last) + 1;
	} else {
		list->offset = (uint16_t)gap.offset;
	}
	open_gap(settings, gap);
	memcpy(settings->strings + gap.offset, string, gap.bytes);
	list->count++;
	return 0;
}

int store_path(struct settings *settings, struct string_list *list, const char *path,
	       const char *beside, struct text *problem)
{
	const char *folder_end = beside ? strrchr(beside, '/') : NULL;
	char buffer[PATH_MAX], here[PATH_MAX];
	struct text whole = text_in(buffer, sizeof(buffer));

	if (path[0] != '/' && !(beside && beside[0] == '/')) {
		if (!getcwd(here, sizeof(here)))
			return REFUSE(problem, "cannot tell the current folder: %m");
		text_addf(&whole, "%s/", here[1] ? here : "");
	}
	if (path[0] != '/' && folder_end)
		text_append(&whole, beside, (size_t)(folder_end + 1 - beside));
	text_add(&whole, strncmp(path, "./", 2) ? path : path + 2);
	if (whole.overflowed)
		return REFUSE(problem, "%s is too long for a path", QUOTED(path));
	return store_append(settings, list, buffer, problem);
}
