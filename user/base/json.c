// SPDX-License-Identifier: BSD-2-Clause
#include "base/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void add_quoted(struct text *text, const char *string)
{
	uint32_t code_point;
	size_t consumed;

	text_add(text, "\"");
	for (; *string; string += consumed) {
		if (!text_printable_length(string, &code_point, &consumed) || *string == '<')
			text_addf(text, "\\u%04x", code_point);
		else if (*string == '"' || *string == '\\')
			text_addf(text, "\\%c", *string);
		else
			text_append(text, string, consumed);
	}
	text_add(text, "\"");
}

static void begin_value(struct text *text, const char *key)
{
	if (text->length && !strchr("{[\n", text->chars[text->length - 1]))
		text_add(text, ",");
	if (key) {
		add_quoted(text, key);
		text_add(text, ":");
	}
}

void json_begin_object(struct text *text, const char *key)
{
	begin_value(text, key);
	text_add(text, "{");
}

void json_end_object(struct text *text)
{
	text_add(text, "}");
}

void json_begin_array(struct text *text, const char *key)
{
	begin_value(text, key);
	text_add(text, "[");
}

void json_end_array(struct text *text)
{
	text_add(text, "]");
}

void json_add_string(struct text *text, const char *key, const char *value)
{
	begin_value(text, key);
	add_quoted(text, value);
}

void json_add_unsigned(struct text *text, const char *key, uint64_t value)
{
	begin_value(text, key);
	text_addf(text, "%" PRIu64, value);
}

void json_add_signed(struct text *text, const char *key, int64_t value)
{
	begin_value(text, key);
	text_addf(text, "%" PRId64, value);
}

void json_add_real(struct text *text, const char *key, double value)
{
	if (!isfinite(value)) {
		json_add_null(text, key);
		return;
	}
	begin_value(text, key);
	text_addf(text, "%.9g", value);
}

void json_add_bool(struct text *text, const char *key, bool value)
{
	begin_value(text, key);
	text_add(text, value ? "true" : "false");
}

void json_add_null(struct text *text, const char *key)
{
	begin_value(text, key);
	text_add(text, "null");
}
