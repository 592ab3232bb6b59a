// SPDX-License-Identifier: BSD-2-Clause
#include "config/words.h"

#include <string.h>

#include "config/keys.h"
#include "config/problem.h"
#include "config/store.h"

#define BLANKS " \t"
#define SHELL_SIGNS "|&<>;$`"

static bool is_quote(char c)
{
	return c == '"' || c == '\'';
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

/* The quote that closes the one at `opening`, or NULL. */
static const char *closing_quote(const char *opening)
{
	for (const char *next = opening + 1; *next; next++) {
		if (*next == *opening)
			return next;
		if (*opening == '"' && *next == '\\' && next[1])
			next++;
	}
	return NULL;
}

void words_drop_comment(char *value)
{
	size_t end = 0;

	for (; value[end]; end++) {
		if (strchr("#;", value[end]) && (!end || is_blank(value[end - 1])))
			break;
		if (value[end] == '\\' && is_quote(value[end + 1]))
			end++;
		else if (is_quote(value[end]) && closing_quote(value + end))
			end = (size_t)(closing_quote(value + end) - value);
	}
	while (end && is_blank(value[end - 1]))
		end--;
	value[end] = '\0';
}

char *words_unquote(char *value)
{
	const char *closing = is_quote(*value) ? closing_quote(value) : NULL;

	if (!closing || closing[1])
		return value;
	value[closing - value] = '\0';
	return value + 1;
}

static int take_quoted(const char **cursor, struct text *word, struct text *problem)
{
	const char *opening = *cursor, *closing = closing_quote(opening);

	if (!closing)
		return REFUSE(problem, "the quote that starts %s is not closed", QUOTED(opening));
	for (const char *next = opening + 1; next < closing; next++) {
		if (*opening == '"' && *next == '\\' && strchr("\"\\$`", next[1]))
			next++;
		text_append(word, next, 1);
	}
	*cursor = closing + 1;
	return 0;
}

static int take_word(const char **cursor, struct text *word, struct text *problem)
{
	while (**cursor && !is_blank(**cursor)) {
		if (is_quote(**cursor)) {
			if (take_quoted(cursor, word, problem))
				return -EINVAL;
			continue;
		}
		if (strchr(SHELL_SIGNS, **cursor))
			return REFUSE(
				problem,
				"commands run without a shell, so '%c' would do nothing; quote it, or use a script",
				**cursor);
		if (**cursor == '\\' && (*cursor)[1])
			++*cursor;
		text_append(word, (*cursor)++, 1);
	}
	*cursor += strspn(*cursor, BLANKS);
	return 0;
}

int words_store_command(struct settings *settings, struct string_list *list, const char *command,
			struct text *problem)
{
	char buffer[CONFIG_LINE_BYTES + 1];

	while (*command) {
		struct text word = text_in(buffer, sizeof(buffer));

		if (take_word(&command, &word, problem))
			return -EINVAL;
		if (!list->count && buffer[0] != '/')
			return REFUSE(problem, "%s must be the program's whole path, from /",
				      QUOTED(buffer));
		if (list->count == COMMAND_MAX_WORDS)
			return REFUSE(problem, "a command may have %d words", COMMAND_MAX_WORDS);
		if (store_append(settings, list, buffer, problem))
			return -EINVAL;
	}
	return 0;
}

void words_add_value(struct text *text, const char *value)
{
	bool is_plain = !strpbrk(value, BLANKS "#;,") && !is_quote(*value);
	const char *quote = is_plain ? "" : strchr(value, '\'') ? "\"" : "'";

	text_add(text, quote);
	text_add_name(text, value);
	text_add(text, quote);
}

static void add_word(struct text *text, const char *word)
{
	if (*word && !strpbrk(word, BLANKS SHELL_SIGNS "#\"'\\")) {
		text_add(text, word);
		return;
	}
	text_add(text, "\"");
	for (; *word; word++)
		text_addf(text, "%s%c", strchr("\"\\", *word) ? "\\" : "", *word);
	text_add(text, "\"");
}

void words_add_command(struct text *text, const struct settings *settings, struct string_list list)
{
	for (size_t i = 0; i < list.count; i++) {
		char buffer[2 * CONFIG_LINE_BYTES + 3];
		struct text word = text_in(buffer, sizeof(buffer));

		add_word(&word, settings_string(settings, list, i));
		text_add(text, i ? " " : "");
		text_add_name(text, buffer);
	}
}
