// SPDX-License-Identifier: BSD-2-Clause
#include "action/realtime.h"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/thread.h"

#define BEST_NICE (-20)
/* Longer than the pause between two alarms, each of which renews it. */
#define LEND_NS (300 * MILLISECOND_NS)

static pid_t threads[AGENT_MAX_THREADS];
static size_t thread_count;
static cpu_set_t allowed_cpus;
static bool is_gathered;
static uint64_t lent_until_ns;

bool realtime_enlist(struct kernel *kernel, int priority)
{
	struct sched_param parameters = { .sched_priority = priority };

	if (!kernel_request(kernel, &(struct request){ .operation = OPERATION_ENLIST }))
		threads[thread_count++] = gettid();
	if (!pthread_setschedparam(pthread_self(), SCHED_FIFO | SCHED_RESET_ON_FORK, &parameters))
		return true;
	setpriority(PRIO_PROCESS, (id_t)gettid(), BEST_NICE);
	return false;
}

static struct {
	struct kernel *kernel;
	int priority;
	void *(*run)(void *);
	struct bell may_enlist, has_enlisted;
} launch;

static void *enlist_and_run(void *ticket)
{
	void *(*run)(void *) = launch.run;

	/* thread_start() sets a policy of its own after the thread has begun. */
	while (launch.may_enlist.rings == (uintptr_t)ticket)
		bell_wait(&launch.may_enlist, (uint32_t)(uintptr_t)ticket, 0);
	realtime_enlist(launch.kernel, launch.priority);
	bell_ring(&launch.has_enlisted);
	return run(NULL);
}

int realtime_start_thread(struct kernel *kernel, const char *name, size_t stack_bytes, int priority,
			  void *(*run)(void *))
{
	uint32_t ticket = launch.may_enlist.rings;
	int error;

	launch.kernel = kernel;
	launch.priority = priority;
	launch.run = run;
	error = thread_start(name, stack_bytes, THREAD_ORDINARY, enlist_and_run,
			     (void *)(uintptr_t)ticket);
	if (error)
		return error;
	bell_ring(&launch.may_enlist);
	while (launch.has_enlisted.rings == ticket)
		bell_wait(&launch.has_enlisted, ticket, 0);
	return 0;
}

static void confine(const cpu_set_t *cpus)
{
	for (size_t i = 0; i < thread_count; i++)
		sched_setaffinity(threads[i], sizeof(*cpus), cpus);
}

void realtime_gather(void)
{
	int cpu = sched_getcpu();
	cpu_set_t here = { 0 };

	if (is_gathered || cpu < 0 || sched_getaffinity(0, sizeof(allowed_cpus), &allowed_cpus))
		return;
	CPU_SET((size_t)cpu, &here);
	confine(&here);
	is_gathered = true;
}

/* musl's sched_setscheduler() only ever fails. */
bool realtime_lend(uint32_t tid)
{
	struct sched_param parameters = { .sched_priority = PRIORITY_REAPER };
	cpu_set_t here;

	if (syscall(SYS_sched_setscheduler, tid, SCHED_FIFO | SCHED_RESET_ON_FORK, &parameters)) {
		setpriority(PRIO_PROCESS, tid, BEST_NICE);
		return false;
	}
	realtime_gather();
	if (!sched_getaffinity(0, sizeof(here), &here))
		sched_setaffinity((pid_t)tid, sizeof(here), &here);
	lent_until_ns = clock_mono_ns() + LEND_NS;
	return true;
}

void realtime_scatter(void)
{
	if (!is_gathered || clock_mono_ns() < lent_until_ns)
		return;
	confine(&allowed_cpus);
	is_gathered = false;
}
