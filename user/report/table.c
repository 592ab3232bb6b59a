// SPDX-License-Identifier: BSD-2-Clause
#include "report/table.h"

#include <stdarg.h>
#include <string.h>

#include "base/text.h"

#define NAME_HEAD 16
#define NAME_TAIL 29

void table_addf(struct table *table, const char *format, ...)
{
	va_list arguments;
	char *cell;

	va_start(arguments, format);
	if (vasprintf(&cell, format, arguments) < 0)
		memory_exhausted();
	va_end(arguments);
	ARRAY_ADD(table->cells, cell);
}

void table_add_headings(struct table *table, const char *headings)
{
	for (const char *end = headings; *end; headings = end + 1) {
		end = strchrnul(headings, '|');
		table_addf(table, "%.*s", (int)(end - headings), headings);
	}
}

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

static size_t width_of(const char *cell)
{
	size_t width = 0;

	for (; *cell; cell++)
		width += !continues_character(*cell);
	return width;
}

static const char *skip_characters(const char *text, size_t count)
{
	for (; count; count--)
		while (continues_character(*++text))
			;
	return text;
}

void table_add_name(struct table *table, const char *name)
{
	const char *safe = NAME_TEXT(name);
	size_t width = width_of(safe);

	if (width <= NAME_HEAD + NAME_TAIL + strlen("..."))
		table_addf(table, "%s", safe);
	else
		table_addf(table, "%.*s...%s", (int)(skip_characters(safe, NAME_HEAD) - safe), safe,
			   skip_characters(safe, width - NAME_TAIL));
}

void table_print(struct table *table, FILE *out)
{
	size_t columns = strlen(table->alignment);
	size_t widths[TABLE_MAX_COLUMNS] = { 0 };
	int blanks = 0; /* held back, so that no line ends in them */

	for (size_t i = 0; i < table->cells.count; i++)
		widths[i % columns] = max_u64(widths[i % columns], width_of(table->cells.items[i]));
	for (size_t i = 0; i < table->cells.count; i++) {
		char *cell = table->cells.items[i];
		int padding = (int)(widths[i % columns] - width_of(cell));
		bool to_right = table->alignment[i % columns] == 'r';

		blanks += 2 + (to_right ? padding : 0);
		if (*cell) {
			fprintf(out, "%*s%s", blanks, "", cell);
			blanks = 0;
		}
		blanks += to_right ? 0 : padding;
		if (i % columns == columns - 1) {
			fputc('\n', out);
			blanks = 0;
		}
		free(cell);
	}
	free(table->cells.items);
}
