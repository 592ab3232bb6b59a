/* SPDX-License-Identifier: BSD-2-Clause */
/* A canvas that prints, without end and without trailing spaces. */
#pragma once

#include <stdio.h>

#include "top/canvas.h"

struct stream_canvas {
	struct canvas canvas;
	FILE *out;
	bool has_colour;
	enum ink ink;
	int pending_spaces;
};

/* As wide as the terminal, if `out` is one; otherwise no name is cut and nothing is coloured. */
struct stream_canvas stream_canvas_on(FILE *out);
