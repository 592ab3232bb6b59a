// SPDX-License-Identifier: BSD-2-Clause
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define REPLACEMENT_CHARACTER 0xfffdU

struct text text_in(char *buffer, size_t capacity)
{
	buffer[0] = '\0';
	return (struct text){ .chars = buffer, .capacity = capacity };
}

void text_append(struct text *text, const char *bytes, size_t length)
{
	if (text->overflowed || length >= text->capacity - text->length) {
		text->overflowed = true;
		return;
	}
	memcpy(text->chars + text->length, bytes, length);
	text->length += length;
	text->chars[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
	text_append(text, string, strlen(string));
}

void text_addf(struct text *text, const char *format, ...)
{
	size_t room = text->capacity - text->length;
	va_list arguments;
	int length;

	if (text->overflowed)
		return;
	va_start(arguments, format);
	length = vsnprintf(text->chars + text->length, room, format, arguments);
	va_end(arguments);
	if (length < 0 || (size_t)length >= room) {
		text->overflowed = true;
		text->chars[text->length] = '\0';
		return;
	}
	text->length += (size_t)length;
}

/* Returns 0 for an overlong, cut or out-of-range sequence, and for a surrogate. */
static size_t decode_utf8(const unsigned char *bytes, uint32_t *code_point)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t value = bytes[0] & (0x7fU >> length);

	if (bytes[0] < 0x80) {
		*code_point = bytes[0];
		return 1;
	}
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (bytes[i] & 0x3fU);
	}
	if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return 0;
	*code_point = value;
	return length;
}

size_t text_printable_length(const char *string, uint32_t *code_point, size_t *consumed)
{
	uint32_t value = REPLACEMENT_CHARACTER;
	size_t length = decode_utf8((const unsigned char *)string, &value);
	bool is_control = value < 0x20 || (value >= 0x7f && value < 0xa0);
	bool moves_text =
		(value >= 0x2028 && value <= 0x202e) || (value >= 0x2066 && value <= 0x2069);

	*code_point = value;
	*consumed = length ? length : 1;
	return is_control || moves_text ? 0 : length;
}

void text_add_name(struct text *text, const char *name)
{
	uint32_t code_point;
	size_t consumed;

	for (; *name; name += consumed) {
		if (text_printable_length(name, &code_point, &consumed)) {
			text_append(text, name, consumed);
			continue;
		}
		for (size_t i = 0; i < consumed; i++)
			text_addf(text, "\\x%02x", (unsigned char)name[i]);
	}
}

struct unit {
	const char *name;
	uint64_t size;
};

/* `units` runs from the largest down to one of size 1. */
static void add_quantity(struct text *text, uint64_t value, const struct unit *units)
{
	double scaled;

	while (units->size > 1 && value < units->size)
		units++;
	scaled = (double)value / (double)units->size;
	text_addf(text, "%.*f %s", scaled < 9.95 && value % units->size, scaled, units->name);
}

void text_add_size(struct text *text, uint64_t bytes)
{
	static const struct unit units[] = {
		{ "TiB", 1024 * GIB }, { "GiB", GIB }, { "MiB", MIB }, { "KiB", KIB }, { "B", 1 },
	};

	add_quantity(text, bytes, units);
}

void text_add_duration(struct text *text, uint64_t ns)
{
	static const struct unit units[] = {
		{ "d", 86400 * SECOND_NS },
		{ "h", 3600 * SECOND_NS },
		{ "min", 60 * SECOND_NS },
		{ "s", SECOND_NS },
		{ "ms", MILLISECOND_NS },
		{ "us", MICROSECOND_NS },
		{ "ns", 1 },
	};

	add_quantity(text, ns, units);
}

const char *name_string(char *buffer, size_t capacity, const char *name)
{
	struct text text = text_in(buffer, capacity);

	text_add_name(&text, name);
	return buffer;
}

const char *size_string(char *buffer, size_t capacity, uint64_t bytes)
{
	struct text text = text_in(buffer, capacity);

	text_add_size(&text, bytes);
	return buffer;
}

const char *duration_string(char *buffer, size_t capacity, uint64_t ns)
{
	struct text text = text_in(buffer, capacity);

	text_add_duration(&text, ns);
	return buffer;
}
