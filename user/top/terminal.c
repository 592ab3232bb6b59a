// SPDX-License-Identifier: BSD-2-Clause
#include "top/terminal.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <poll.h>

#define ESCAPE 27
#define ESCAPE_WAIT_MS 50
#define CONTROL(letter) ((letter)&0x1f)

static attr_t attributes[INK_COUNT] = {
	[INK_FAINT] = A_DIM,
	[INK_STRONG] = A_BOLD,
	[INK_HEADING] = A_BOLD,
	[INK_DANGER] = A_BOLD,
};

static void add_colours(void)
{
	static const short colours[INK_COUNT] = { [INK_HEADING] = COLOR_CYAN,
						  [INK_GOOD] = COLOR_GREEN,
						  [INK_WARNING] = COLOR_YELLOW,
						  [INK_DANGER] = COLOR_RED };

	if (!canvas_may_use_colour() || !has_colors() || start_color() || use_default_colors())
		return;
	for (int ink = 0; ink < INK_COUNT; ink++)
		if (colours[ink] && !init_pair((short)ink, colours[ink], -1))
			attributes[ink] |= (attr_t)COLOR_PAIR(ink);
}

static void write_glyph(struct canvas *canvas, enum ink ink, const char *bytes, size_t length)
{
	attrset((int)(canvas->is_selected ? A_REVERSE : attributes[ink]));
	mvaddnstr(canvas->row, canvas->column, bytes, (int)length);
}

static void end_line(struct canvas *canvas)
{
	(void)canvas;
}

static void paint(struct screen *screen, bool is_utf8)
{
	struct canvas canvas = { .rows = LINES,
				 .columns = COLS,
				 .is_utf8 = is_utf8,
				 .write = write_glyph,
				 .end_line = end_line };

	erase();
	screen_draw(screen, &canvas);
	refresh();
}

static void take_key(struct screen *screen, int key)
{
	static const struct {
		int keys[4];
		enum action action;
	} bindings[] = {
		{ { KEY_UP, 'k' }, ACTION_UP },
		{ { KEY_DOWN, 'j' }, ACTION_DOWN },
		{ { KEY_PPAGE }, ACTION_PAGE_UP },
		{ { KEY_NPAGE }, ACTION_PAGE_DOWN },
		{ { '\t', KEY_BTAB }, ACTION_SWITCH },
		{ { '\n', KEY_ENTER, KEY_RIGHT, 'l' }, ACTION_OPEN },
		{ { ESCAPE, KEY_BACKSPACE, KEY_LEFT, 'h' }, ACTION_BACK },
		{ { 's', 'S' }, ACTION_SORT },
	};

	if (key == CONTROL('L'))
		clearok(stdscr, true);
	for (size_t i = 0; key && i < COUNT_OF(bindings); i++)
		for (size_t k = 0; k < COUNT_OF(bindings[i].keys); k++)
			if (bindings[i].keys[k] == key)
				screen_act(screen, bindings[i].action);
}

/* Where SIGHUP is ignored, reading from a terminal that has gone would return at once, for ever. */
static bool has_hung_up(void)
{
	return poll(&(struct pollfd){ .fd = STDIN_FILENO }, 1, 0) > 0;
}

bool terminal_run(struct screen *screen, uint64_t interval_ns)
{
	bool is_utf8 = canvas_adopt_locale();
	SCREEN *terminal = newterm(NULL, stdout, stdin);
	uint64_t due_ns = clock_mono_ns() + interval_ns;

	if (!terminal)
		return false;
	if (!tigetstr("cup")) {
		endwin();
		delscreen(terminal);
		return false;
	}
	cbreak();
	noecho();
	keypad(stdscr, true);
	curs_set(0);
	set_escdelay(ESCAPE_WAIT_MS);
	add_colours();
	screen->is_interactive = true;
	for (int key = 0; key != 'q' && key != 'Q' && !has_hung_up(); key = getch()) {
		take_key(screen, key);
		if (clock_mono_ns() >= due_ns) {
			screen_refresh(screen);
			due_ns = clock_mono_ns() + interval_ns;
		}
		paint(screen, is_utf8);
		timeout((int)(minus_u64(due_ns, clock_mono_ns()) / MILLISECOND_NS) + 1);
	}
	endwin();
	delscreen(terminal);
	return true;
}
