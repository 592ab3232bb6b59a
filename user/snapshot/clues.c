// SPDX-License-Identifier: BSD-2-Clause
#include "snapshot/clues.h"

#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/xattr.h>

#include "policy/rules.h"
#include "settings/cgroup_path.h"

#define MAX_ARGUMENT_BYTES 8192
#define MAX_EXECUTABLE_BYTES 1024

bool clues_read_program(const struct settings *settings, uint32_t tid, uint64_t *rules)
{
	char path[48], executable[MAX_EXECUTABLE_BYTES], arguments[MAX_ARGUMENT_BYTES];
	struct text folder = text_in(path, sizeof(path));
	ssize_t length;
	char *replaced;

	text_addf(&folder, "/proc/%u", tid);
	CLOSE_ON_RETURN int process = open(path, O_PATH | O_CLOEXEC);
	CLOSE_ON_RETURN int cmdline = openat(process, "cmdline", O_RDONLY | O_CLOEXEC);

	length = readlinkat(process, "exe", executable, sizeof(executable) - 1);
	if (length < 0)
		return false;
	executable[length] = '\0';
	/* An upgrade must not end a program's protection. */
	replaced = strstr(executable, " (deleted)");
	if (replaced && !replaced[strlen(" (deleted)")])
		*replaced = '\0';

	length = read(cmdline, arguments, sizeof(arguments) - 1);
	if (length <= 0)
		return false;
	arguments[length] = '\0';
	*rules = rules_match_program(settings, executable, arguments, (size_t)length);
	explicit_bzero(arguments, (size_t)length);
	return true;
}

/* systemd's booleans. */
static bool attribute_is_true(const char *folder, const char *name)
{
	static const char *const spellings[] = { "1", "y", "yes", "t", "true", "on" };
	char value[8] = "";

	if (getxattr(folder, name, value, sizeof(value) - 1) <= 0)
		return false;
	value[strcspn(value, "\n")] = '\0';
	for (size_t i = 0; i < COUNT_OF(spellings); i++)
		if (!strcasecmp(value, spellings[i]))
			return true;
	return false;
}

uint8_t clues_read_marks(const char *cgroup)
{
	const char *folder = CGROUP_FILE(cgroup, NULL);

	return (attribute_is_true(folder, "user.oomd_omit") ? MARK_OMIT : 0U) |
	       (attribute_is_true(folder, "user.oomd_avoid") ? MARK_AVOID : 0U);
}

uint64_t clues_cautious_rules(const struct settings *settings)
{
	uint64_t rules = 0;

	for (uint32_t i = 0; i < settings->rule_count; i++)
		if (settings->rules[i].effects.protect >= PROTECT_LAST)
			rules |= 1ULL << i;
	return rules & rules_needing_program(settings);
}
