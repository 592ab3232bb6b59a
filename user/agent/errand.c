// SPDX-License-Identifier: BSD-2-Clause
#include "agent/errand.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/wait.h>

#include "base/thread.h"
#include "settings/cgroup_path.h"
#include "snapshot/kernel.h"

#define STACK_BYTES (7 * KIB)
#define COMMAND_TIMEOUT_S 20

enum state {
	STATE_FREE,
	STATE_WANTED,
	STATE_DONE
};

struct errand {
	_Atomic enum state state;
	bool has_failed;
	uint64_t number;              /* a domain's id, or bytes */
	char text[CGROUP_PATH_BYTES]; /* what it is about, and then what came of it */
};

static struct errand errands[ERRAND_KINDS];
static struct bell bell;
static char **own_argv;
static const char *command_path;
static int done_fd;

/* posix_spawn() would allocate for the pipe. An alarm outlives exec, and bounds the wait. */
static pid_t spawn_command(char **argv, int output_fd)
{
	sigset_t none;
	pid_t child;

	sigemptyset(&none);
	/* NOLINTBEGIN(clang-analyzer-*.vfork,clang-analyzer-unix.Vfork): system calls alone */
	child = vfork();
	if (child)
		return child;
	dup2(output_fd, STDOUT_FILENO);
	alarm(COMMAND_TIMEOUT_S);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execv(command_path, argv);
	/* NOLINTEND(clang-analyzer-*.vfork,clang-analyzer-unix.Vfork) */
	_exit(EXIT_FAILURE);
}

static bool run_command(char **argv, char *output, size_t capacity)
{
	size_t length = 0;
	int pipe_fds[2], status = -1;
	pid_t child;

	if (pipe2(pipe_fds, O_CLOEXEC)) {
		*output = '\0';
		return false;
	}
	child = spawn_command(argv, pipe_fds[1]);
	close(pipe_fds[1]);
	for (ssize_t got; (got = read(pipe_fds[0], output + length, capacity - 1 - length)) > 0;)
		length += (size_t)got;
	output[length] = '\0';
	close(pipe_fds[0]);
	return child > 0 && waitpid(child, &status, 0) == child && !status;
}

static bool reclaim(const struct errand *errand)
{
	CLOSE_ON_RETURN int fd =
		open(CGROUP_FILE(errand->text, "memory.reclaim"), O_WRONLY | O_CLOEXEC);

	return dprintf(fd, "%llu", (unsigned long long)errand->number) > 0;
}

static bool carry_out(enum errand_kind kind, struct errand *errand)
{
	char *limits_argv[] = { "oomward", "limits", "--job-bytes", errand->text, NULL };

	if (kind == ERRAND_RECLAIM)
		return reclaim(errand);
	return run_command(kind == ERRAND_RELOAD ? own_argv : limits_argv, errand->text,
			   sizeof(errand->text));
}

static void *run_errands(void *unused)
{
	(void)unused;
	for (;;) {
		uint32_t seen = bell.rings;

		for (enum errand_kind kind = 0; kind < ERRAND_KINDS; kind++) {
			struct errand *errand = &errands[kind];

			if (errand->state != STATE_WANTED)
				continue;
			errand->has_failed = !carry_out(kind, errand);
			errand->state = STATE_DONE;
			eventfd_write(done_fd, 1);
		}
		bell_wait(&bell, seen, 0);
	}
}

int errand_start(char **argv)
{
	own_argv = argv;
	command_path = getenv(COMMAND_VARIABLE);
	done_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (done_fd < 0)
		return -errno;
	return thread_start("errands", STACK_BYTES, THREAD_ORDINARY, run_errands, NULL) ?: done_fd;
}

static bool send_on(enum errand_kind kind, const char *text, uint64_t number)
{
	struct errand *errand = &errands[kind];

	if (errand->state != STATE_FREE)
		return false;
	strncpy(errand->text, text, sizeof(errand->text) - 1);
	errand->number = number;
	errand->state = STATE_WANTED;
	bell_ring(&bell);
	return true;
}

bool errand_reload(void)
{
	return send_on(ERRAND_RELOAD, "", 0);
}

bool errand_read_job_ad(uint32_t pid, uint64_t domain_id)
{
	char digits[16];

	snprintf(digits, sizeof(digits), "%u", pid);
	return send_on(ERRAND_JOB_AD, digits, domain_id);
}

bool errand_reclaim(const char *cgroup, uint64_t bytes)
{
	return send_on(ERRAND_RECLAIM, cgroup, bytes);
}

bool errand_take_result(struct errand_result *result)
{
	eventfd_t count;

	eventfd_read(done_fd, &count);
	for (enum errand_kind kind = 0; kind < ERRAND_KINDS; kind++) {
		struct errand *errand = &errands[kind];

		if (errand->state != STATE_DONE)
			continue;
		*result = (struct errand_result){ kind, errand->number, errand->has_failed,
						  errand->text };
		errand->state = STATE_FREE;
		return true;
	}
	return false;
}
