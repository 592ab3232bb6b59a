// SPDX-License-Identifier: BSD-2-Clause
#include "top/canvas.h"

#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* One character as it is shown: itself, or its first byte as \xNN. */
struct glyph {
	char bytes[8];
	int width;
	size_t consumed;
};

static struct glyph glyph_at(const struct canvas *canvas, const char *text)
{
	struct glyph glyph = { 0 };
	uint32_t code_point;
	size_t length = text_printable_length(text, &code_point, &glyph.consumed);

	glyph.width = length > 1 && !canvas->is_utf8 ? 0 : wcwidth((wchar_t)code_point);
	if (length && glyph.width > 0) {
		memcpy(glyph.bytes, text, length);
		return glyph;
	}
	glyph.width = snprintf(glyph.bytes, sizeof(glyph.bytes), "\\x%02x", (unsigned char)*text);
	glyph.consumed = 1;
	return glyph;
}

static int width_of(const struct canvas *canvas, const char *text)
{
	int width = 0;

	for (struct glyph glyph; *text; text += glyph.consumed) {
		glyph = glyph_at(canvas, text);
		width += glyph.width;
	}
	return width;
}

int canvas_room(const struct canvas *canvas)
{
	return canvas->row < canvas->rows ? canvas->columns - canvas->column : 0;
}

static void put(struct canvas *canvas, enum ink ink, const char *bytes, int width)
{
	if (width > canvas_room(canvas))
		return;
	if (canvas->row >= 0)
		canvas->write(canvas, ink, bytes, strlen(bytes));
	canvas->column += width;
}

static void repeat(struct canvas *canvas, enum ink ink, const char *bytes, int count)
{
	for (; count > 0; count--)
		put(canvas, ink, bytes, 1);
}

/* Returns what did not fit in `width` cells. */
static const char *put_text(struct canvas *canvas, enum ink ink, int width, const char *text)
{
	for (struct glyph glyph; *text; text += glyph.consumed) {
		glyph = glyph_at(canvas, text);
		if (glyph.width > width)
			break;
		put(canvas, ink, glyph.bytes, glyph.width);
		width -= glyph.width;
	}
	return text;
}

static void put_cut(struct canvas *canvas, enum ink ink, int width, enum fit fit, const char *text)
{
	const char *ellipsis = canvas->is_utf8 ? "\u2026" : "+";

	if (fit != FIT_PATH) {
		put_text(canvas, ink, width - 1, text);
		put(canvas, ink, ellipsis, 1);
		return;
	}
	for (int excess = width_of(canvas, text) - (width - 1); excess > 0;) {
		struct glyph glyph = glyph_at(canvas, text);

		excess -= glyph.width;
		text += glyph.consumed;
	}
	put(canvas, ink, ellipsis, 1);
	put_text(canvas, ink, width - 1, text);
}

void canvas_cell(struct canvas *canvas, enum ink ink, int width, enum fit fit, const char *text)
{
	int needed = width_of(canvas, text), end;

	width = width < canvas_room(canvas) ? width : canvas_room(canvas);
	if (width <= 0)
		return;
	end = canvas->column + width;
	if (needed > width) {
		put_cut(canvas, ink, width, fit, text);
	} else {
		repeat(canvas, ink, " ", fit == FIT_RIGHT ? width - needed : 0);
		put_text(canvas, ink, width, text);
	}
	repeat(canvas, ink, " ", end - canvas->column);
}

void canvas_add(struct canvas *canvas, enum ink ink, const char *format, ...)
{
	va_list arguments;
	char text[4 * KIB];

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	canvas_cell(canvas, ink, width_of(canvas, text), FIT_LEFT, text);
}

void canvas_add_path(struct canvas *canvas, enum ink ink, int spare_cells, const char *path)
{
	int width = width_of(canvas, path), room = canvas_room(canvas) - spare_cells;

	canvas_cell(canvas, ink, width < room ? width : room, FIT_PATH, path);
}

/* The cells of `text` that fit in `room`, ending before a space if there is one. */
static int width_to_break(const struct canvas *canvas, const char *text, int room)
{
	int width = 0, at_space = 0;

	for (struct glyph glyph; *text && width <= room; text += glyph.consumed) {
		glyph = glyph_at(canvas, text);
		at_space = *text == ' ' ? width : at_space;
		width += glyph.width;
	}
	return width <= room || !at_space ? room : at_space;
}

void canvas_wrap(struct canvas *canvas, enum ink ink, int max_lines, const char *text)
{
	int indent = canvas->column, room = canvas_room(canvas);

	for (; max_lines > 1 && width_of(canvas, text) > room; max_lines--) {
		text = put_text(canvas, ink, width_to_break(canvas, text, room), text);
		text += *text == ' ';
		canvas_end_line(canvas);
		canvas_move_to(canvas, indent);
	}
	canvas_add(canvas, ink, "%s", text);
	canvas_end_line(canvas);
}

static int cells_for(double share, int width)
{
	return (int)lround(fmin(fmax(share, 0), 1) * width);
}

void canvas_bar(struct canvas *canvas, enum ink ink, int width, double share, double faint_share)
{
	int solid = cells_for(share, width), faint = cells_for(fmax(share, faint_share), width);
	bool was_selected = canvas->is_selected;

	/* In reverse video a gauge would read backwards. */
	canvas->is_selected = false;
	repeat(canvas, ink, canvas->is_utf8 ? "\u2588" : "#", solid);
	repeat(canvas, INK_FAINT, canvas->is_utf8 ? "\u2592" : "-", faint - solid);
	repeat(canvas, INK_FAINT, canvas->is_utf8 ? "\u00b7" : ".", width - faint);
	canvas->is_selected = was_selected;
}

void canvas_move_to(struct canvas *canvas, int column)
{
	repeat(canvas, INK_PLAIN, " ", column - canvas->column);
}

void canvas_end_line(struct canvas *canvas)
{
	if (canvas->row >= canvas->rows)
		return;
	if (canvas->is_selected)
		canvas_move_to(canvas, canvas->columns);
	if (canvas->row >= 0)
		canvas->end_line(canvas);
	canvas->row++;
	canvas->column = 0;
	canvas->is_selected = false;
}

bool canvas_may_use_colour(void)
{
	return !*(getenv("NO_COLOR") ?: "");
}

bool canvas_adopt_locale(void)
{
	setlocale(LC_CTYPE, "");
	return !strcmp(nl_langinfo(CODESET), "UTF-8");
}
