// SPDX-License-Identifier: BSD-2-Clause
/*
 * The INI file. inih cuts long lines and headings in silence, and tells its handler neither the
 * line number nor that a section has begun, so the lines reach it through next_line().
 */
#include <ini.h>
#include <string.h>
#include <sys/stat.h>

#include "config/config.h"
#include "config/problem.h"
#include "config/store.h"
#include "config/value.h"
#include "config/words.h"

#define FILE_MAX_BYTES (256 * KIB)
#define RULE_NAME_MAX_BYTES 40
#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct reader {
	struct settings *settings;
	FILE *stream;
	const char *path;
	size_t bytes;
	uint32_t line;
	struct rule *rule; /* NULL under [agent], and ahead of any heading */
	uint32_t agent_key_lines[KEYS_MAX];
	uint32_t rule_key_lines[KEYS_MAX];
	struct text cause;
};

static int check_rule(struct reader *reader)
{
	const struct rule *rule = reader->rule;
	size_t matchers = 0, effects = 0;
	const char *lack = NULL;

	if (!rule)
		return 0;
	for (size_t i = 0; rule_keys[i].name; i++)
		if (reader->rule_key_lines[i])
			++*(key_is_matcher(&rule_keys[i]) ? &matchers : &effects);
	if (!matchers)
		lack = "matches nothing; give it a cgroup, user, name, executable or argument ('name = *' matches every process)";
	else if (!effects)
		lack = "sets nothing; give it an effect such as protect, priority or limit";
	else if (rule->effects.policy && (matchers > 1 || !rule->cgroups.count))
		lack = "sets a policy, which belongs to a domain, so it must match by cgroup alone";
	else if (rule->effects.unit == UNIT_SLOT && !rule->cgroups.count)
		lack = "sets 'unit = slot', so it needs a cgroup that names the slots";
	if (!lack)
		return 0;
	reader->line = rule->line;
	return REFUSE(&reader->cause, "rule %s %s",
		      QUOTED(settings_string(reader->settings, rule->name, 0)), lack);
}

static int begin_rule(struct reader *reader, const char *name)
{
	struct settings *settings = reader->settings;

	if (!*name || strlen(name) > RULE_NAME_MAX_BYTES)
		return REFUSE(&reader->cause,
			      "a rule needs a name of 1 to %d bytes, as in [rule database]",
			      RULE_NAME_MAX_BYTES);
	for (uint32_t i = 0; i < settings->rule_count; i++)
		if (!strcmp(name, settings_string(settings, settings->rules[i].name, 0)))
			return REFUSE(&reader->cause, "line %u already has a rule called %s",
				      settings->rules[i].line, QUOTED(name));
	if (settings->rule_count == SETTINGS_MAX_RULES)
		return REFUSE(&reader->cause, "there may be %d rules", SETTINGS_MAX_RULES);
	reader->rule = &settings->rules[settings->rule_count++];
	reader->rule->line = reader->line;
	memset(reader->rule_key_lines, 0, sizeof(reader->rule_key_lines));
	return store_append(settings, &reader->rule->name, name, &reader->cause);
}

static char *trim(char *string)
{
	size_t length = strlen(string);

	while (length && strchr(BLANKS, string[length - 1]))
		string[--length] = '\0';
	return string + strspn(string, BLANKS);
}

static int begin_section(struct reader *reader, char *heading)
{
	size_t length;

	if (check_rule(reader))
		return -EINVAL;
	reader->rule = NULL;
	words_drop_comment(heading);
	length = strlen(heading);
	if (heading[length - 1] != ']')
		return REFUSE(&reader->cause, "a heading ends with ']' and has its line to itself");
	heading[length - 1] = '\0';
	heading = trim(heading + 1);
	if (!strcasecmp(heading, "agent"))
		return 0;
	if (!strncasecmp(heading, "rule", 4) && strchr(BLANKS ":.", heading[4]))
		return begin_rule(reader, words_unquote(trim(heading + (heading[4] ? 5 : 4))));
	return REFUSE(&reader->cause, "no section is called %s; write [agent] or [rule NAME]",
		      QUOTED(heading));
}

/* Returns 1 for a line, 0 at the end, or -EINVAL. A line ends with LF, CR LF or CR. */
static int read_line(struct reader *reader, char line[CONFIG_LINE_BYTES + 1])
{
	size_t length = 0;
	int c;

	reader->line++;
	while ((c = getc_unlocked(reader->stream)) != EOF && c != '\n' && c != '\r') {
		if (!c)
			return REFUSE(&reader->cause,
				      "this is UTF-16 or not text at all; save it as UTF-8");
		if (length == CONFIG_LINE_BYTES)
			return REFUSE(&reader->cause, "a line may have %d bytes",
				      CONFIG_LINE_BYTES);
		line[length++] = (char)c;
	}
	line[length] = '\0';
	if (c == '\r' && (c = getc_unlocked(reader->stream)) != '\n')
		ungetc(c, reader->stream);
	if (ferror(reader->stream))
		return REFUSE(&reader->cause, "%m");
	reader->bytes += length + (c != EOF);
	if (reader->bytes > FILE_MAX_BYTES)
		return REFUSE(&reader->cause, "the file may have %s", SIZE_TEXT(FILE_MAX_BYTES));
	return length || c != EOF;
}

/* Word processors and web pages put these in, and a pattern that holds one never matches. */
static int check_characters(struct reader *reader, const char *line)
{
	static const char *const lookalikes[][2] = {
		{ "\u00a0", "a no-break space" },   { "\u202f", "a no-break space" },
		{ "\u200b", "a zero-width space" }, { "\u2018", "a curly quote" },
		{ "\u2019", "a curly quote" },      { "\u201c", "a curly quote" },
		{ "\u201d", "a curly quote" },      { "\u2013", "an en dash" },
	};

	for (size_t i = 0; i < COUNT_OF(lookalikes); i++)
		if (strstr(line, lookalikes[i][0]))
			return REFUSE(&reader->cause, "%s has %s in it; retype it in plain ASCII",
				      QUOTED(line), lookalikes[i][1]);
	return 0;
}

static char *next_line(char *line, int capacity, void *context)
{
	struct reader *reader = context;
	char *start = line;

	(void)capacity;
	if (read_line(reader, line) <= 0)
		return NULL;
	if (!strncmp(start, BYTE_ORDER_MARK, 3))
		start += 3;
	start += strspn(start, BLANKS "\f\v");
	if (*start != '[')
		return memmove(line, start, strlen(start) + 1);
	if (begin_section(reader, start))
		return NULL;
	line[0] = '\0';
	return line;
}

static int take_pair(struct reader *reader, const char *name, char *value)
{
	const struct key *keys = reader->rule ? rule_keys : agent_keys;
	uint32_t *lines = reader->rule ? reader->rule_key_lines : reader->agent_key_lines;
	struct assignment to = {
		.settings = reader->settings,
		.section = reader->rule ? (void *)reader->rule : reader->settings,
		.file = reader->path,
		.problem = &reader->cause,
	};

	words_drop_comment(value);
	if (check_characters(reader, name) || check_characters(reader, value))
		return -EINVAL;
	to.key = key_find(keys, name, &reader->cause);
	if (!to.key)
		return -EINVAL;
	text_addf(&reader->cause, "%s: ", to.key->name);
	if (lines[to.key - keys] && !to.key->repeats)
		return REFUSE(&reader->cause, "line %u has already set it", lines[to.key - keys]);
	lines[to.key - keys] = reader->line;
	if (value_assign(&to, value))
		return -EINVAL;
	reader->cause = text_in(reader->cause.chars, reader->cause.capacity);
	return 0;
}

static int on_pair(void *context, const char *section, const char *name, const char *value)
{
	char copy[CONFIG_LINE_BYTES + 1] = "";

	(void)section;
	return !take_pair(context, name, strncat(copy, value, CONFIG_LINE_BYTES));
}

int config_read_stream(struct settings *settings, FILE *stream, const char *path,
		       struct text *problem)
{
	char cause[CONFIG_PROBLEM_BYTES / 2];
	struct reader reader = {
		.settings = settings,
		.stream = stream,
		.path = path,
		.cause = text_in(cause, sizeof(cause)),
	};

	ini_max_line = CONFIG_LINE_BYTES + 1;
	ini_allow_multiline = false;
	ini_allow_inline_comments = false;
	ini_stop_on_first_error = true;
	if (ini_parse_stream(next_line, &reader, on_pair, &reader) && !*cause)
		text_add(&reader.cause, "expected 'key = value', a [heading] or a # comment");
	if (*cause || check_rule(&reader) ||
	    store_path(settings, &settings->config_path, path, NULL, &reader.cause))
		return REFUSE(problem, "%s:%u: %s", NAME_TEXT(path), reader.line, cause);
	return 0;
}

/* Whoever can write the file can have the agent run a command as root. */
static const char *danger_to_root(const struct stat *file)
{
	if (geteuid() || !S_ISREG(file->st_mode))
		return NULL;
	if (file->st_uid)
		return "root does not own it (chown root)";
	if (file->st_mode & S_IWOTH || (file->st_mode & S_IWGRP && file->st_gid))
		return "others can write to it (chmod go-w)";
	return NULL;
}

static int read_checked(struct settings *settings, FILE *stream, const char *path,
			struct text *problem)
{
	struct stat file;

	if (fstat(fileno(stream), &file))
		return REFUSE(problem, "%s: %m", NAME_TEXT(path));
	if (S_ISDIR(file.st_mode))
		return REFUSE(problem, "%s is a folder", NAME_TEXT(path));
	if (danger_to_root(&file))
		return REFUSE(problem, "%s can name commands that run as root, but %s",
			      NAME_TEXT(path), danger_to_root(&file));
	return config_read_stream(settings, stream, path, problem);
}

int config_read(struct settings *settings, const char *path, struct text *problem)
{
	const char *chosen = path ?: DEFAULT_CONFIG_PATH;
	FILE *stream = fopen(chosen, "re");
	int error = -errno;

	if (!stream && !path && error == -ENOENT)
		return 0;
	if (!stream) {
		text_addf(problem, "%s: %s", NAME_TEXT(chosen), strerror(-error));
		return error;
	}
	error = read_checked(settings, stream, chosen, problem);
	fclose(stream);
	return error;
}
