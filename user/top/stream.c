// SPDX-License-Identifier: BSD-2-Clause
#include "top/stream.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#define UNCUT_COLUMNS 8192

static void set_ink(struct stream_canvas *stream, enum ink ink)
{
	static const char *const renditions[INK_COUNT] = {
		[INK_PLAIN] = "",       [INK_FAINT] = ";2", [INK_STRONG] = ";1",
		[INK_HEADING] = ";1",   [INK_GOOD] = ";32", [INK_WARNING] = ";33",
		[INK_DANGER] = ";1;31",
	};

	if (stream->has_colour && ink != stream->ink)
		fprintf(stream->out, "\033[0%sm", renditions[ink]);
	stream->ink = ink;
}

static void write_glyph(struct canvas *canvas, enum ink ink, const char *bytes, size_t length)
{
	struct stream_canvas *stream = (struct stream_canvas *)canvas;

	if (*bytes == ' ') {
		stream->pending_spaces++;
		return;
	}
	for (; stream->pending_spaces; stream->pending_spaces--)
		putc_unlocked(' ', stream->out);
	set_ink(stream, ink);
	fwrite_unlocked(bytes, 1, length, stream->out);
}

static void end_line(struct canvas *canvas)
{
	struct stream_canvas *stream = (struct stream_canvas *)canvas;

	stream->pending_spaces = 0;
	set_ink(stream, INK_PLAIN);
	putc_unlocked('\n', stream->out);
}

struct stream_canvas stream_canvas_on(FILE *out)
{
	struct winsize size = { 0 };
	bool is_terminal = !ioctl(fileno(out), TIOCGWINSZ, &size);

	return (struct stream_canvas){
		.canvas = { .rows = INT_MAX,
			    .columns = size.ws_col ?: UNCUT_COLUMNS,
			    .is_utf8 = canvas_adopt_locale(),
			    .write = write_glyph,
			    .end_line = end_line },
		.out = out,
		.has_colour = is_terminal && canvas_may_use_colour() &&
			      strcmp(getenv("TERM") ?: "dumb", "dumb") != 0,
	};
}
