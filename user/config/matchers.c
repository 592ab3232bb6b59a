// SPDX-License-Identifier: BSD-2-Clause
#include "config/matchers.h"

#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "config/problem.h"
#include "config/quantity.h"
#include "policy/job.h"
#include "settings/cgroup_path.h"

/* Past one character of a pattern: a plain one, an escaped one or a [set]. */
static const char *skip_element(const char *pattern)
{
	const char *end = pattern + 1;

	if (*pattern == '\\' && *end)
		return end + 1;
	if (*pattern != '[')
		return end;
	end += *end == '!' || *end == '^';
	for (end += *end == ']'; *end && *end != ']'; end++)
		if (!strncmp(end, "[:", 2) && strstr(end, ":]"))
			end = strstr(end, ":]") + 1;
	return *end ? end + 1 : pattern + 1;
}

/* The first sign that `pattern` was written for another matcher than fnmatch(3), or 0. */
static char foreign_sign(const char *pattern, bool dots_are_rare)
{
	if (*pattern == '^')
		return '^';
	for (const char *next = pattern; *next; next = skip_element(next)) {
		if (*next == '|' || (*next == '$' && !next[1]))
			return *next;
		if (*next == '.' && (next[1] == '*' || next[1] == '+') &&
		    (dots_are_rare || next == pattern || next[-1] == '/'))
			return '.';
	}
	return 0;
}

static int check_pattern(const char *pattern, bool dots_are_rare, struct text *problem)
{
	char sign = foreign_sign(pattern, dots_are_rare);
	const char *brace = strchr(pattern, '{');

	if (sign)
		return REFUSE(
			problem,
			"%s looks like a regular expression, but patterns are wildcards (* ? [a-z]) that match the whole text; repeat the key for alternatives, and write %s%c%s for the character itself",
			QUOTED(pattern), sign == '^' ? "\\" : "[", sign, sign == '^' ? "" : "]");
	if (brace && (brace == pattern || brace[-1] != '[') && strchr(brace, ',') &&
	    strchr(brace, '}'))
		return REFUSE(
			problem,
			"%s has alternatives in braces; repeat the key for each, or write [{] for the character itself",
			QUOTED(pattern));
	return 0;
}

static const char *below(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	if (strncmp(path, folder, length) != 0 || (path[length] && path[length] != '/'))
		return NULL;
	return path + length;
}

static int add_cgroup(const char *typed, struct text *out, struct text *problem)
{
	const char *next = below(typed, cgroup_mount()) ?: below(typed, "/sys/fs/cgroup") ?: typed;

	/* As /proc/PID/cgroup prints it. */
	if (!strncmp(next, "0::/", 4))
		next += 3;
	for (size_t length; *(next += strspn(next, "/")); next += length) {
		length = strcspn(next, "/");
		if (length == 2 && !strncmp(next, "..", 2))
			return REFUSE(problem, "%s has '..' in it; name the cgroup from the root",
				      QUOTED(typed));
		if (length > 1 || *next != '.')
			text_addf(out, "/%.*s", (int)length, next);
	}
	if (!out->length)
		text_add(out, "/");
	if (out->overflowed || out->length >= CGROUP_PATH_BYTES)
		return REFUSE(problem, "a cgroup's path may have %d bytes", CGROUP_PATH_BYTES - 1);
	return 0;
}

int matcher_parse_cgroup(const char *typed, struct text *out, struct text *problem)
{
	if (strpbrk(typed, "*?"))
		return REFUSE(problem,
			      "%s has a wildcard, which only rules take; name the parent cgroup",
			      QUOTED(typed));
	return add_cgroup(typed, out, problem);
}

int matcher_parse_cgroup_pattern(const char *typed, struct text *out, struct text *problem)
{
	return check_pattern(typed, false, problem) ?: add_cgroup(typed, out, problem);
}

int matcher_parse_user(const char *typed, struct text *out, struct text *problem)
{
	const struct passwd *user;
	uint32_t uid;

	if (!quantity_parse_count(typed, UINT32_MAX - 1, &uid)) {
		user = getpwnam(typed);
		if (!user)
			return REFUSE(problem,
				      "this machine has no user %s; give a name or a number",
				      QUOTED(typed));
		uid = user->pw_uid;
	}
	text_addf(out, "%u", uid);
	return 0;
}

/* Nobody can type half a character, so a star stands for it. */
static void add_cut_name(struct text *out, const char *name, size_t length)
{
	size_t whole = length;

	while (whole && (name[whole] & 0xc0) == 0x80)
		whole--;
	text_addf(out, "%.*s%s", (int)whole, name, whole < length ? "*" : "");
}

int matcher_parse_name(const char *typed, struct text *out, struct text *problem)
{
	size_t shortest_bytes = 0;

	if (check_pattern(typed, true, problem))
		return -EINVAL;
	if (typed[0] == '/')
		return REFUSE(problem, "%s is a path; match it with 'executable'", QUOTED(typed));
	for (const char *next = typed; *next; next = skip_element(next)) {
		if (*next == '*' || ++shortest_bytes < COMM_BYTES)
			continue;
		add_cut_name(out, typed, (size_t)(next - typed));
		return REFUSE(
			problem,
			"%s can never match, as the kernel keeps %d bytes of a name; write %s, or use 'executable'",
			QUOTED(typed), COMM_BYTES - 1, QUOTED(out->chars));
	}
	text_add(out, typed);
	return 0;
}

int matcher_parse_executable(const char *typed, struct text *out, struct text *problem)
{
	char real[PATH_MAX];

	if (check_pattern(typed, false, problem))
		return -EINVAL;
	if (!strchr("/*", typed[0]))
		return REFUSE(
			problem,
			"%s can never match a whole path; start it with / or, for any folder, with */",
			QUOTED(typed));
	/* The kernel names an executable with every link resolved: /bin/sh is /usr/bin/dash. */
	text_add(out, typed[0] == '/' && realpath(typed, real) ? real : typed);
	return 0;
}

int matcher_parse_argument(const char *typed, struct text *out, struct text *problem)
{
	text_add(out, typed);
	return check_pattern(typed, false, problem);
}
