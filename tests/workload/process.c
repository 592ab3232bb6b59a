// SPDX-License-Identifier: BSD-2-Clause
/* What every load shares: who the process is, how it takes signals, and how it reports. */
#include "workload.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

static char *progress;
static sigset_t gate;

_Noreturn void die(const char *what)
{
	fprintf(stderr, "workload: %s: %s\n", what, strerror(errno));
	_exit(1);
}

void file_write(const char *path, const char *string)
{
	CLOSE_ON_RETURN int fd = open(path, O_WRONLY | O_CREAT, 0644);

	if (fd < 0 || write(fd, string, strlen(string)) < 0)
		die(path);
}

void sleep_until(uint64_t mono_ns)
{
	struct timespec end = timespec_from_ns(mono_ns);

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == EINTR)
		;
}

void sleep_ms(double ms)
{
	if (ms > 0)
		sleep_until(clock_mono_ns() + (uint64_t)(ms * MILLISECOND_NS));
}

/* SplitMix64. */
uint64_t random_next(void)
{
	static _Thread_local uint64_t draws;
	uint64_t bits = ((uint64_t)options.seed << 32) + ++draws * 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

static void *thread_main(void *function)
{
	((void (*)(void))function)();
	return NULL;
}

void thread_spawn(void (*function)(void))
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, thread_main, (void *)function);
	if (errno)
		die("pthread_create");
}

pid_t process_fork(void)
{
	pid_t pid = fork();

	if (pid < 0)
		die("fork");
	return pid;
}

/* The file is mapped, so that the figures outlive a SIGKILL and cost no system call. */
static void progress_open(void)
{
	CLOSE_ON_RETURN int fd = open(options.progress, O_RDWR | O_CREAT | O_TRUNC, 0644);

	if (fd < 0 || ftruncate(fd, 64) < 0)
		die(options.progress);
	progress = mmap(NULL, 64, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (progress == MAP_FAILED)
		die("mmap");
	progress_set(0, 0);
}

void progress_set(uint64_t first, uint64_t second)
{
	if (progress)
		snprintf(progress, 64, "%20ju %20ju\n", (uintmax_t)first, (uintmax_t)second);
}

static void write_until_thawed(void)
{
	file_write(options.stuck, "stuck\n");
}

static void exit_cleanly(void)
{
	sigset_t term;

	sigemptyset(&term);
	sigaddset(&term, SIGTERM);
	while (sigwaitinfo(&term, NULL) < 0)
		;
	sleep_ms(strtod(options.on_term, NULL));
	fputs("clean exit\n", stderr);
	_exit(0);
}

static void drop_and_rest(int signal_number)
{
	(void)signal_number;
	memory_drop();
	process_rest();
}

static void signals_set_up(void)
{
	sigset_t blocked;

	sigemptyset(&gate);
	sigaddset(&gate, SIGUSR2);
	blocked = gate;
	if (options.on_term)
		sigaddset(&blocked, SIGTERM);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	if (options.on_term && strcmp(options.on_term, "ignore") != 0)
		thread_spawn(exit_cleanly);
	if (options.on_usr1)
		sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = drop_and_rest }, NULL);
}

void process_join(const char *cgroup)
{
	char path[4096];

	snprintf(path, sizeof(path), "%s/cgroup.procs", cgroup);
	file_write(path, "0");
}

void process_set_up(void)
{
	char text[16];

	if (options.progress)
		progress_open();
	snprintf(text, sizeof(text), "%d", (int)options.adj);
	file_write("/proc/self/oom_score_adj", text);
	if (options.cgroup)
		process_join(options.cgroup);
	if (options.name && prctl(PR_SET_NAME, options.name) < 0)
		die("prctl");
	if (options.uid > 0 && (setgid((gid_t)options.uid) < 0 || setuid((uid_t)options.uid) < 0))
		die("setuid");
	signals_set_up();
	if (options.stuck)
		thread_spawn(write_until_thawed);
	memory_set_up();
}

/* Tells the scenario which process is the job, once the load is in place. */
void process_ready(void)
{
	dprintf(STDOUT_FILENO, "ready %d\n", getpid());
	while (options.gated > 0 && sigwaitinfo(&gate, NULL) < 0)
		;
}

_Noreturn void process_rest(void)
{
	for (;;)
		pause();
}
