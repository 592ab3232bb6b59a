// SPDX-License-Identifier: BSD-2-Clause
#include "agent/loop.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>

#include "action/realtime.h"
#include "action/reaper.h"
#include "agent/excess.h"
#include "agent/grace.h"
#include "agent/reload.h"
#include "agent/ring.h"
#include "agent/service.h"
#include "agent/sweep.h"
#include "agent/wall.h"
#include "agent/watch.h"
#include "log/journal.h"

/* A message can be left half written by a task that this thread has preempted. */
#define HALF_WRITTEN_PAUSE_NS (100 * MICROSECOND_NS)

enum source {
	SOURCE_ALARMS,
	SOURCE_NOTICES,
	SOURCE_SIGNALS,
	SOURCE_ERRANDS,
	SOURCE_COUNT
};

struct agent agent;
static struct ring alarms, notices;
static struct pollfd sources[SOURCE_COUNT];

int loop_open(const char *pin_path, int errand_fd)
{
	size_t ring_bytes = agent.kernel.controls->ring_bytes;
	int error = ring_open(&alarms, pin_path, PIN_ALARMS, ring_bytes)
			    ?: ring_open(&notices, pin_path, PIN_NOTICES, ring_bytes);
	sigset_t signals;

	if (error)
		return error;
	/* The loader has blocked them. */
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGHUP);
	sources[SOURCE_ALARMS].fd = alarms.fd;
	sources[SOURCE_NOTICES].fd = notices.fd;
	sources[SOURCE_ERRANDS].fd = errand_fd;
	sources[SOURCE_SIGNALS].fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	for (size_t i = 0; i < SOURCE_COUNT; i++)
		sources[i].events = POLLIN;
	return sources[SOURCE_SIGNALS].fd < 0 ? -errno : 0;
}

static bool serve_alarms(void)
{
	struct message message;
	bool has_heard = false;

	agent.kernel.controls->unanswered_since_ns = 0;
	for (; ring_take(&alarms, &message); has_heard = true)
		wall_hear(&message);
	return wall_serve() || has_heard;
}

static void check_graces(void)
{
	const struct grace *due = grace_check();

	if (due && due->is_own_limit)
		excess_in_process(due->job.pid);
	else if (due)
		watch_look((struct cgroup_handle){ .id = due->record.domain.id });
}

static uint64_t next_look_ns(void)
{
	const struct domain *domain = watch_next();

	return domain ? domain->next_look_ns : NEVER_NS;
}

static void look_at_next(void)
{
	watch_look(watch_next()->handle);
}

static const struct timer {
	uint64_t (*next_ns)(void);
	void (*run)(void);
} timers[] = {
	{ service_next_ping_ns, service_ping },
	{ grace_next_ns, check_graces },
	{ next_look_ns, look_at_next },
	{ sweep_next_ns, sweep_now },
};

static const struct timer *next_timer(uint64_t *next_ns)
{
	const struct timer *next = NULL;

	*next_ns = NEVER_NS;
	for (const struct timer *timer = timers; timer < timers + COUNT_OF(timers); timer++) {
		uint64_t due_ns = timer->next_ns();

		if (due_ns < *next_ns) {
			*next_ns = due_ns;
			next = timer;
		}
	}
	return next;
}

/* One piece of whatever is not a wall. Timers and notices take turns, so neither can starve. */
static bool serve_the_rest(void)
{
	static bool timer_ran_last;
	struct message message;
	uint64_t next_ns;
	const struct timer *timer = next_timer(&next_ns);
	bool timer_is_due = timer && next_ns <= clock_mono_ns();

	if ((!timer_is_due || timer_ran_last) && ring_take(&notices, &message)) {
		timer_ran_last = false;
		watch_hear(&message);
		return true;
	}
	timer_ran_last = timer_is_due;
	if (timer_is_due)
		timer->run();
	return timer_is_due || reload_notice_more();
}

static void take_results(void)
{
	struct errand_result result;

	while (errand_take_result(&result)) {
		struct domain *domain =
			result.kind == ERRAND_JOB_AD ? domain_find(result.domain_id) : NULL;

		if (result.kind == ERRAND_RELOAD)
			reload_finish(&result);
		if (domain && !result.has_failed) {
			domain->job_limit_bytes = strtoull(result.output, NULL, 10);
			domain->next_look_ns = 0;
		}
	}
}

/* Returns whether to go on. */
static bool take_signals(void)
{
	struct signalfd_siginfo signal;

	while (read(sources[SOURCE_SIGNALS].fd, &signal, sizeof(signal)) > 0) {
		if (signal.ssi_signo != SIGHUP)
			return false;
		reload_begin();
	}
	return true;
}

static void tidy_up(void)
{
	const volatile struct controls *controls = agent.kernel.controls;

	if (!reaper_is_busy(0))
		realtime_scatter();
	journal_totals(&(struct hook_totals){ controls->holds, controls->held_ns,
					      controls->hold_timeouts, controls->lost_messages });
	if (controls->tasks_overflowed && !(agent.degraded & 1U << DEGRADED_TASK_TABLE)) {
		agent.kernel.controls->degraded = agent.degraded |= 1U << DEGRADED_TASK_TABLE;
		tell_news(EVENT_DEGRADED, NULL);
	}
}

static void wait_for_work(bool is_busy)
{
	bool ring_looked_ready = sources[SOURCE_ALARMS].revents || sources[SOURCE_NOTICES].revents;
	uint64_t next_ns = 0;
	struct timespec timeout;

	if (!is_busy) {
		tidy_up();
		next_timer(&next_ns);
	}
	if (!is_busy && ring_looked_ready)
		nanosleep(&(struct timespec){ .tv_nsec = HALF_WRITTEN_PAUSE_NS }, NULL);
	timeout = timespec_from_ns(minus_u64(next_ns, clock_mono_ns()));
	ppoll(sources, SOURCE_COUNT, next_ns == NEVER_NS ? NULL : &timeout, NULL);
}

void loop_run(void)
{
	do {
		if (sources[SOURCE_ERRANDS].revents)
			take_results();
		wait_for_work(serve_alarms() || serve_the_rest());
	} while (!sources[SOURCE_SIGNALS].revents || take_signals());
}
