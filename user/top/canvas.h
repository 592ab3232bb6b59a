/* SPDX-License-Identifier: BSD-2-Clause */
/* Lines of cells on a terminal or a stream. All text passes through here, so names stay text. */
#pragma once

#include "base/text.h"

enum ink {
	INK_PLAIN,
	INK_FAINT,
	INK_STRONG,
	INK_HEADING,
	INK_GOOD,
	INK_WARNING,
	INK_DANGER,
	INK_COUNT
};

enum fit {
	FIT_LEFT,
	FIT_RIGHT,
	FIT_PATH /* on the left, but a long one loses its start */
};

struct canvas {
	int rows, columns;
	bool is_utf8;
	void (*write)(struct canvas *canvas, enum ink ink, const char *bytes, size_t length);
	void (*end_line)(struct canvas *canvas);

	int row, column;  /* rows before the first are scrolled out of sight */
	bool is_selected; /* the line being drawn */
};

/* Exactly `width` cells, padded or cut with an ellipsis. Nothing is drawn beyond the edges. */
void canvas_cell(struct canvas *canvas, enum ink ink, int width, enum fit fit, const char *text);

/* As many cells as the text needs, or as the line has left. */
void canvas_add(struct canvas *canvas, enum ink ink, const char *format, ...) PRINTF_LIKE(3);

/* The same, but what does not fit is cut from the start. */
void canvas_add_path(struct canvas *canvas, enum ink ink, int spare_cells, const char *path);

/* Goes on, indented as far as it started, on up to `max_lines` lines, and ends the last. */
void canvas_wrap(struct canvas *canvas, enum ink ink, int max_lines, const char *text);

/* A gauge with a solid part and, up to `faint_share`, a faint one. */
void canvas_bar(struct canvas *canvas, enum ink ink, int width, double share, double faint_share);

void canvas_move_to(struct canvas *canvas, int column); /* by adding spaces */
void canvas_end_line(struct canvas *canvas);
int canvas_room(const struct canvas *canvas);

bool canvas_may_use_colour(void);

/* Takes the character set from the environment, and returns whether it is UTF-8. */
bool canvas_adopt_locale(void);
