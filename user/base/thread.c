// SPDX-License-Identifier: BSD-2-Clause
#include "base/thread.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>

int thread_start(const char *name, size_t stack_bytes, int priority, void *(*run)(void *),
		 void *argument)
{
	struct sched_param parameters = { .sched_priority = priority };
	pthread_attr_t attributes;
	sigset_t all, before;
	pthread_t thread;
	int error;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, stack_bytes);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&thread, &attributes, run, argument);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	if (error)
		return -error;
	pthread_setname_np(thread, name);
	pthread_setschedparam(thread, priority ? SCHED_FIFO : SCHED_OTHER, &parameters);
	pthread_detach(thread);
	return 0;
}

void bell_ring(struct bell *bell)
{
	bell->rings++;
	syscall(SYS_futex, &bell->rings, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

void bell_wait(struct bell *bell, uint32_t seen, uint64_t timeout_ns)
{
	struct timespec timeout = timespec_from_ns(timeout_ns);

	syscall(SYS_futex, &bell->rings, FUTEX_WAIT_PRIVATE, seen, timeout_ns ? &timeout : NULL,
		NULL, 0);
}
