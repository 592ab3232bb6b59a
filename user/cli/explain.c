// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>

#include "cli/command.h"
#include "config/quantity.h"
#include "host/file.h"
#include "top/explanation.h"
#include "top/stream.h"

static struct live live;

static int explain(uint32_t id)
{
	char buffer[LIVE_PROBLEM_BYTES], status[16 * KIB];
	struct text problem = text_in(buffer, sizeof(buffer));
	struct stream_canvas stream = stream_canvas_on(stdout);
	int error;

	if (live_attach(&live, &problem))
		return command_fail("%s", buffer);
	if (host_read_process(host_here(), (pid_t)id, "status", status, sizeof(status)) < 0)
		return command_fail("there is no process %u", id);
	/* A thread's number stands for its process. */
	error = draw_explanation(&stream.canvas, &live, (uint32_t)file_number(status, "Tgid:"));
	if (error == -ESRCH && !file_field(status, "VmSize:"))
		return command_fail("%u is a kernel thread or has exited, so it is never ranked",
				    id);
	if (error == -ESRCH)
		return command_fail("the agent does not see process %u; is its task table full?",
				    id);
	return error ? command_fail("%s", live_strerror(error)) : EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = { { "pin", required_argument, NULL, 'p' }, { 0 } };
	uint32_t pid;

	live.pin_path = DEFAULT_PIN_PATH;
	for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
		if (option != 'p')
			return command_bad_option();
		live.pin_path = optarg;
	}
	if (argc - optind != 1)
		return command_misused("give one process ID");
	if (!quantity_parse_count(argv[optind], INT32_MAX, &pid))
		return command_misused("'%s' is not a process ID", NAME_TEXT(argv[optind]));
	return explain(pid);
}

COMMAND(.name = "explain", .summary = "Show why a process ranks where it does",
	.help = "Usage: oomward explain [--pin DIR] PID\n"
		"Shows a process's rank, job, badness and rules in each of its domains, and how its\n"
		"memory is made up. It needs root and a running agent.\n\n"
		"  --pin DIR  the agent's pins (default " DEFAULT_PIN_PATH ")\n",
	.run = run);
