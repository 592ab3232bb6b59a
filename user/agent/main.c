// SPDX-License-Identifier: BSD-2-Clause
/* The resident agent. `oomward run` loads the BPF programs, and then becomes this. */
#include <asm/unistd.h>
#include <linux/close_range.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "action/hooks.h"
#include "action/realtime.h"
#include "action/reaper.h"
#include "agent/loop.h"
#include "agent/matcher.h"
#include "agent/reload.h"
#include "agent/service.h"
#include "agent/tell.h"
#include "log/journal.h"

static int start_helpers(const char *pin_path, char **argv)
{
	int errand_fd = errand_start(argv);

	if (errand_fd < 0)
		return errand_fd;
	return hooks_start(agent.settings) ?: reaper_start(&agent.kernel) ?: matcher_start() ?: loop_open(pin_path, errand_fd);
}

static int start(const char *pin_path, char **argv, struct text *problem)
{
	int error = kernel_open(&agent.kernel, pin_path, DESK_AGENT) ?: reload_read_settings();

	if (error) {
		text_addf(problem,
			  "cannot open the pins: %s; are the command and the agent of one version?",
			  strerror(-error));
		return error;
	}
	agent.pid = (uint32_t)getpid();
	agent.degraded = agent.kernel.controls->degraded;
	error = journal_open(agent.settings, &agent.degraded, problem);
	if (error)
		return error;
	error = start_helpers(pin_path, argv);
	if (error) {
		text_addf(problem, "cannot start: %s", strerror(-error));
		return error;
	}
	if (mlockall(MCL_CURRENT))
		agent.degraded |= 1U << DEGRADED_MLOCK;
	if (!realtime_enlist(&agent.kernel, PRIORITY_GUARD))
		agent.degraded |= 1U << DEGRADED_REALTIME;
	agent.kernel.controls->degraded = agent.degraded;
	return 0;
}

static void serve(void)
{
	service_open();
	reload_apply();
	agent.kernel.controls->unanswered_since_ns = 0;
	tell_news(EVENT_START, NULL);
	service_notify("READY=1");
	loop_run();
	service_notify("STOPPING=1");
	/* Nobody is held for an agent that is leaving. */
	agent.kernel.controls->unanswered_since_ns = 1;
	tell_news(EVENT_STOP, NULL);
}

int main(int argc, char **argv)
{
	static char buffer[1024];
	struct text problem = text_in(buffer, sizeof(buffer));
	const char *pin_path = getenv(PINS_VARIABLE);
	int error;

	hooks_divert(argv);
	if (argc < 2 || !pin_path || !getenv(COMMAND_VARIABLE)) {
		fputs("oomward-agent: start this with 'oomward run'\n", stderr);
		return EXIT_FAILURE;
	}
	/* The links and the lock on the pins must end with this process, not with its children. */
	syscall(__NR_close_range, STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
	prctl(PR_SET_NAME, "oomward");
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	error = start(pin_path, argv, &problem);
	if (error)
		fprintf(stderr, "oomward run: %s\n", buffer);
	else
		serve();
	hooks_stop();
	journal_close();
	kernel_remove_pins(pin_path);
	rmdir(pin_path);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
