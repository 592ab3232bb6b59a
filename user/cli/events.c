// SPDX-License-Identifier: BSD-2-Clause
#include <getopt.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "schema/recorded.h"

#define POLL_MS 50

static const char help[] =
	"Usage: oomward events [OPTION]... [FILE]\n"
	"Prints the flight recorder as JSON Lines, oldest first, and goes on following it.\n"
	"A FILE, such as a saved copy, is printed once.\n\n"
	"  --dump           print what is there and exit\n"
	"  --follow         keep following, even a FILE\n"
	"  --new            leave out what is there already\n"
	"  --no-samples     leave out samples and holds\n"
	"  --recorder FILE  the recording (default " OOMWARD_RECORDER_PATH ")\n";

struct request {
	const char *path;
	unsigned int lanes;
	bool dumps;
	bool only_new;
};

/* Returns false if it passed over damage. */
static bool print_available(struct oomward_cursor *cursor, const char *path)
{
	static char buffer[RECORDED_JSON_BYTES];
	struct oomward_status status;
	struct oomward_record record;
	bool is_sound = true, has_status = false;
	int found;

	while ((found = oomward_cursor_next(cursor, &record)) && !ferror(stdout)) {
		struct text lines = text_in(buffer, sizeof(buffer));

		if (found < 0) {
			if (is_sound)
				command_fail("%s is damaged; skipping a part", NAME_TEXT(path));
			is_sound = false;
			continue;
		}
		if (!has_status || record.kind == OOMWARD_EVENT)
			oomward_cursor_status(cursor, &status);
		has_status = true;
		recorded_add_json(&lines, &record, &status.agent);
		fwrite(lines.chars, 1, lines.length, stdout);
	}
	return is_sound;
}

/* Also ends the wait when the pipe's reader has gone, which an idle agent would never reveal. */
static bool wait_for_more(void)
{
	return !fflush(stdout) && !ferror(stdout) &&
	       poll(&(struct pollfd){ .fd = STDOUT_FILENO }, 1, POLL_MS) <= 0;
}

static int print_events(const struct request *request)
{
	static struct oomward_cursor cursor;
	int error = oomward_cursor_open(&cursor, request->path, request->lanes);
	bool is_sound = true;

	if (error)
		return command_fail("cannot read %s: %s", NAME_TEXT(request->path),
				    oomward_strerror(error));
	if (request->only_new)
		oomward_cursor_skip(&cursor);
	do
		is_sound &= print_available(&cursor, request->path);
	while (!request->dumps && wait_for_more());
	oomward_cursor_close(&cursor);
	return is_sound ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "dump", no_argument, NULL, 'd' },
		{ "follow", no_argument, NULL, 'f' },
		{ "new", no_argument, NULL, 'n' },
		{ "no-samples", no_argument, NULL, 's' },
		{ "recorder", required_argument, NULL, 'r' },
		{},
	};
	struct request request = { .path = OOMWARD_RECORDER_PATH, .lanes = OOMWARD_ALL_LANES };
	bool follows = false;
	int option;

	while ((option = getopt_long(argc, argv, "f", options, NULL)) != -1) {
		if (option == '?')
			return command_bad_option();
		request.dumps |= option == 'd';
		request.only_new |= option == 'n';
		follows |= option == 'f' || option == 'n';
		if (option == 's')
			request.lanes &= ~(1U << OOMWARD_LANE_SAMPLES);
		if (option == 'r')
			request.path = optarg;
	}
	if (request.dumps && follows)
		return command_misused("--dump cannot go with --follow or --new");
	if (argc - optind > 1)
		return command_misused("give one recording at a time");
	if (optind < argc) {
		request.path = argv[optind];
		request.dumps = !follows;
	}
	return print_events(&request);
}

COMMAND(.name = "events", .summary = "Follow or dump the flight recorder", .help = help,
	.run = run);
