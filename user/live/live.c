// SPDX-License-Identifier: BSD-2-Clause
#include "live/live.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>

#include "loader/pins.h"

#define TURN_PATIENCE_NS (10 * SECOND_NS)
#define TURN_RETRY_US 2000

const char *live_strerror(int error)
{
	if (error == -EBUSY)
		return "another status, top or explain is in the way; is one of them stopped?";
	if (error == -EPROTO)
		return "the running agent is another version of oomward; restart it";
	if (error == -EPERM || error == -EACCES)
		return "only root can read the agent's maps; try sudo";
	return strerror(-error);
}

static int open_pins(struct live *live)
{
	char path[PATH_MAX];
	int error = kernel_open(&live->kernel, live->pin_path, DESK_COMMAND);

	if (error)
		return error;
	live->turns_fd = open(kernel_pin_path(path, live->pin_path, PIN_TURNS),
			      O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (live->turns_fd < 0)
		return -errno;
	live->controls = *live->kernel.controls;
	return kernel_read_settings(&live->kernel, &live->settings);
}

static void follow_recorder(struct live *live)
{
	const char *path = settings_string(&live->settings, live->settings.recorder_path, 0) ?: "";

	if (strcmp(path, live->recorder_path) != 0)
		oomward_cursor_close(&live->follower.cursor);
	snprintf(live->recorder_path, sizeof(live->recorder_path), "%s", path);
	live->follower.path = live->recorder_path;
	follower_poll(&live->follower);
}

int live_attach(struct live *live, struct text *problem)
{
	int error = pins_check_claimed(live->pin_path, problem);

	live->kernel = (struct kernel){ .request_fd = -1, .settings_fd = -1 };
	live->turns_fd = -1;
	if (error)
		return error;
	error = open_pins(live);
	if (error) {
		text_add(problem, error == -ENOENT ? "the agent is starting or stopping; try again"
						   : live_strerror(error));
		live_detach(live);
		return error;
	}
	follow_recorder(live);
	return 0;
}

void live_detach(struct live *live)
{
	struct kernel *kernel = &live->kernel;

	if (kernel->desk)
		munmap(kernel->desk - DESK_COMMAND, DESK_COUNT * sizeof(struct desk));
	if (kernel->controls)
		munmap((void *)kernel->controls, sizeof(struct controls));
	fd_close(&kernel->request_fd);
	fd_close(&kernel->settings_fd);
	fd_close(&live->turns_fd);
	*kernel = (struct kernel){ .request_fd = -1, .settings_fd = -1 };
	live->turns_fd = -1;
}

void live_free(struct live *live)
{
	follower_close(&live->follower);
	free(live->domains);
}

/* Ctrl-Z in the middle of a turn would keep every other command waiting. */
static void mask_stops(int how)
{
	sigset_t stops;

	sigemptyset(&stops);
	sigaddset(&stops, SIGTSTP);
	sigprocmask(how, &stops, NULL);
}

int live_take_turn(struct live *live)
{
	uint64_t deadline_ns = clock_mono_ns() + TURN_PATIENCE_NS;

	for (mask_stops(SIG_BLOCK); flock(live->turns_fd, LOCK_EX | LOCK_NB);) {
		int error = errno == EWOULDBLOCK ? -EBUSY : -errno;

		if (error != -EBUSY || clock_mono_ns() > deadline_ns) {
			mask_stops(SIG_UNBLOCK);
			return error;
		}
		usleep(TURN_RETRY_US);
	}
	return 0;
}

void live_end_turn(struct live *live)
{
	flock(live->turns_fd, LOCK_UN);
	mask_stops(SIG_UNBLOCK);
}
