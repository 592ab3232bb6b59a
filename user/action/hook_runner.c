// SPDX-License-Identifier: BSD-2-Clause
#include "action/hook_runner.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/text.h"
#include "log/file.h"

#define MAX_STRINGS 512
#define EXIT_NOT_RUN 127

struct child {
	pid_t pid; /* 0 for a free place */
	uint64_t deadline_ns;
	bool was_killed;
	char program[128];
};

struct runner {
	struct queue *queue;
	uint64_t timeout_ns;
	uint64_t stop_ns; /* UINT64_MAX while the agent lives */
	struct child children[HOOKS_AT_ONCE];
};

/* If nobody reads standard error, waiting there would also stop the timeouts. */
static void complain(const char *program, const char *what)
{
	struct pollfd output = { .fd = STDERR_FILENO, .events = POLLOUT };
	char buffer[KIB];
	struct text line = text_in(buffer, sizeof(buffer));

	text_addf(&line, "oomward: the hook %s %s\n", NAME_TEXT(program), what);
	if (poll(&output, 1, 0) == 1)
		write_all(STDERR_FILENO, line.chars, line.length);
}

/* musl's sched_setscheduler() does nothing, hence the bare call. */
static void give_up_privileges(void)
{
	syscall(SYS_sched_setscheduler, 0, SCHED_OTHER, &(struct sched_param){ 0 });
	if (getpriority(PRIO_PROCESS, 0) < 0)
		setpriority(PRIO_PROCESS, 0, 0);
	prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0);
	syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
	close(STDIN_FILENO);
	open("/dev/null", O_RDONLY);
	dup2(STDERR_FILENO, STDOUT_FILENO);
}

static void become_ordinary(void)
{
	CLOSE_ON_RETURN int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
	sigset_t none;

	write_all(fd, "0", 1);
	setsid();
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

/* What a service manager said to the agent is not for its hooks. */
static bool is_passed_on(const char *variable)
{
	static const char *const prefixes[] = { "OOMWARD_", "NOTIFY_SOCKET=", "WATCHDOG_",
						"LISTEN_" };

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (!strncmp(variable, prefixes[i], strlen(prefixes[i])))
			return false;
	return true;
}

static char *split(char *strings, size_t count, char **list)
{
	for (size_t i = 0; i < count; i++, strings += strlen(strings) + 1)
		if (i < MAX_STRINGS)
			list[i] = strings;
	return strings;
}

static _Noreturn void execute(struct hook_request *request)
{
	char *arguments[MAX_STRINGS + 1] = { request->strings };
	char *variables[MAX_STRINGS + 1] = { 0 };
	size_t count = request->variable_count;
	char reason[128];

	split(split(request->strings, request->argument_count, arguments), count, variables);
	for (char **variable = environ; *variable && count < MAX_STRINGS; variable++)
		if (is_passed_on(*variable))
			variables[count++] = *variable;
	become_ordinary();
	errno = E2BIG;
	if (request->argument_count <= MAX_STRINGS)
		execve(arguments[0], arguments, variables);
	snprintf(reason, sizeof(reason), "cannot be run: %s", strerror(errno));
	complain(arguments[0], reason);
	_exit(EXIT_NOT_RUN);
}

static void start_next(struct runner *runner, struct child *child)
{
	struct hook_request request;
	pid_t pid;

	while (!child->pid && queue_peek(runner->queue, &request)) {
		queue_done(runner->queue);
		pid = fork();
		if (!pid)
			execute(&request);
		if (pid < 0) {
			complain(request.strings, "was skipped: no process could be started");
			continue;
		}
		*child = (struct child){ pid, clock_mono_ns() + runner->timeout_ns, false, "" };
		strncpy(child->program, request.strings, sizeof(child->program) - 1);
	}
}

static void reap(struct child *child)
{
	char what[48] = "";
	int status;

	if (!child->pid || waitpid(child->pid, &status, WNOHANG) != child->pid)
		return;
	if (WIFSIGNALED(status) && !child->was_killed)
		snprintf(what, sizeof(what), "died of signal %d", WTERMSIG(status));
	else if (WIFEXITED(status) && WEXITSTATUS(status))
		snprintf(what, sizeof(what), "exited with status %d", WEXITSTATUS(status));
	if (what[0])
		complain(child->program, what);
	child->pid = 0;
}

/* Returns when this child next needs attention. */
static uint64_t enforce_deadline(const struct runner *runner, struct child *child, uint64_t now_ns)
{
	uint64_t deadline_ns = min_u64(child->deadline_ns, runner->stop_ns);

	if (!child->pid || child->was_killed)
		return UINT64_MAX;
	if (now_ns < deadline_ns)
		return deadline_ns;
	/* It may not have reached setsid() yet. */
	kill(child->pid, SIGKILL);
	kill(-child->pid, SIGKILL);
	child->was_killed = true;
	complain(child->program, "took too long and was killed");
	return UINT64_MAX;
}

static uint64_t tend_children(struct runner *runner)
{
	uint64_t next_ns = UINT64_MAX, now_ns = clock_mono_ns();

	for (struct child *child = runner->children; child < runner->children + HOOKS_AT_ONCE;
	     child++) {
		reap(child);
		if (now_ns < runner->stop_ns)
			start_next(runner, child);
		next_ns = min_u64(next_ns, enforce_deadline(runner, child, now_ns));
	}
	return next_ns;
}

static int wait_for_signal(uint64_t until_ns)
{
	struct timespec timeout = timespec_from_ns(minus_u64(until_ns, clock_mono_ns()));
	sigset_t wanted;

	sigemptyset(&wanted);
	sigaddset(&wanted, HOOK_WAKE_SIGNAL);
	sigaddset(&wanted, SIGCHLD);
	sigaddset(&wanted, SIGTERM);
	return sigtimedwait(&wanted, NULL, until_ns == UINT64_MAX ? NULL : &timeout);
}

int hook_runner_serve(char **argv, uint64_t timeout_ns)
{
	struct runner runner = { .timeout_ns = timeout_ns, .stop_ns = UINT64_MAX };

	if (!argv[1] || !argv[2])
		return EXIT_FAILURE;
	runner.queue = queue_map(HOOK_QUEUE_BYTES, (int)strtol(argv[1], NULL, 10));
	if (!runner.queue)
		return EXIT_FAILURE;
	give_up_privileges();
	signal(SIGCHLD, SIG_DFL);
	prctl(PR_SET_NAME, HOOK_RUNNER_NAME);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != strtol(argv[2], NULL, 10))
		raise(SIGTERM);
	for (;;) {
		uint64_t next_ns = tend_children(&runner);

		if (next_ns == UINT64_MAX && runner.stop_ns != UINT64_MAX)
			return EXIT_SUCCESS;
		if (wait_for_signal(next_ns) == SIGTERM && runner.stop_ns == UINT64_MAX)
			runner.stop_ns = clock_mono_ns() + HOOK_STOP_GRACE_NS;
	}
}
