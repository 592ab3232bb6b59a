// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>

#include "cli/command.h"
#include "recorder/recording.h"

static const char help[] =
	"Usage: oomward mark [OPTION]... TEXT...\n"
	"Adds a note to the flight recorder, such as the start of a deployment.\n"
	"The words are joined by spaces, and may take 256 bytes.\n\n"
	"  --recorder FILE  the recording (default " OOMWARD_RECORDER_PATH ")\n";

static int run(int argc, char **argv)
{
	static const struct option options[] = { { "recorder", required_argument, NULL, 'r' }, {} };
	const char *path = OOMWARD_RECORDER_PATH;
	char buffer[OOMWARD_MARK_BYTES + 1];
	struct text text = text_in(buffer, sizeof(buffer));
	int option, error;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option != 'r')
			return command_bad_option();
		path = optarg;
	}
	for (int i = optind; i < argc; i++)
		text_addf(&text, "%s%s", i > optind ? " " : "", argv[i]);
	if (text.overflowed)
		return command_misused("the text is longer than %d bytes", OOMWARD_MARK_BYTES);
	if (!text.length)
		return command_misused("give the text of the mark");
	error = recording_mark(path, buffer);
	if (error)
		return command_fail("cannot mark %s: %s", NAME_TEXT(path),
				    error == -EACCES ? "only root can write to it"
						     : oomward_strerror(error));
	return EXIT_SUCCESS;
}

COMMAND(.name = "mark", .summary = "Add a note to the flight recorder", .help = help, .run = run);
