// SPDX-License-Identifier: BSD-2-Clause
#include "schema/names.h"

#include <signal.h>

const char *const event_names[EVENT_COUNT] = {
	[EVENT_START] = "start",         [EVENT_STOP] = "stop",
	[EVENT_RELOAD] = "reload",       [EVENT_DEGRADED] = "degraded",
	[EVENT_WARN] = "warn",           [EVENT_RELIEVE] = "relieve",
	[EVENT_PREEMPT] = "preempt",     [EVENT_WOULD_PREEMPT] = "would_preempt",
	[EVENT_ESCALATE] = "escalate",   [EVENT_DEFER] = "defer",
	[EVENT_NO_VICTIM] = "no_victim", [EVENT_KERNEL_KILL] = "kernel_kill",
};

const char *const trigger_names[TRIGGER_COUNT] = {
	[TRIGGER_WALL] = "wall",
	[TRIGGER_STALL] = "stall",
	[TRIGGER_LIMIT] = "limit",
};

const char *const degradation_names[DEGRADED_COUNT] = {
	[DEGRADED_FENTRY] = "fentry",
	[DEGRADED_PSI] = "psi",
	[DEGRADED_HOLD] = "hold",
	[DEGRADED_MEMCG] = "memcg",
	[DEGRADED_REALTIME] = "realtime",
	[DEGRADED_MLOCK] = "mlock",
	[DEGRADED_OOM_EXEMPTION] = "oom_exemption",
	[DEGRADED_TASK_TABLE] = "task_table",
	[DEGRADED_RECORDER] = "recorder",
};

const char *const degradation_explanations[DEGRADED_COUNT] = {
	[DEGRADED_FENTRY] = "fentry is unavailable, so growth comes from periodic samples",
	[DEGRADED_PSI] = "the kernel has no PSI, so stalls are judged by reclaim time and refaults",
	[DEGRADED_HOLD] = "allocators are not held at the wall, so the kernel may get there first",
	[DEGRADED_MEMCG] = "there is no memory controller, so only the machine is guarded",
	[DEGRADED_REALTIME] = "real-time scheduling was refused, so a busy CPU can delay a kill",
	[DEGRADED_MLOCK] = "the agent is not locked in memory, so paging can delay a kill",
	[DEGRADED_OOM_EXEMPTION] = "the kernel's OOM killer may choose the agent itself",
	[DEGRADED_TASK_TABLE] = "the task table is full, so some processes are not seen",
	[DEGRADED_RECORDER] = "there is no recording, so `events` and `serve` have nothing to read",
};

const char *signal_string(char *buffer, size_t capacity, int signal)
{
	static const char names[][7] = {
		[SIGHUP] = "HUP",   [SIGINT] = "INT",     [SIGQUIT] = "QUIT", [SIGABRT] = "ABRT",
		[SIGKILL] = "KILL", [SIGUSR1] = "USR1",   [SIGUSR2] = "USR2", [SIGPIPE] = "PIPE",
		[SIGALRM] = "ALRM", [SIGTERM] = "TERM",   [SIGCONT] = "CONT", [SIGSTOP] = "STOP",
		[SIGTSTP] = "TSTP", [SIGURG] = "URG",     [SIGXCPU] = "XCPU", [SIGXFSZ] = "XFSZ",
		[SIGPROF] = "PROF", [SIGWINCH] = "WINCH", [SIGPWR] = "PWR",   [SIGSEGV] = "SEGV",
	};
	struct text text = text_in(buffer, capacity);

	if ((size_t)signal < COUNT_OF(names) && names[signal][0])
		text_addf(&text, "SIG%s", names[signal]);
	else
		text_addf(&text, "SIG%d", signal);
	return buffer;
}

const char *time_string(char *buffer, size_t capacity, uint64_t real_ns)
{
	struct timespec time = timespec_from_ns(real_ns);
	struct text text = text_in(buffer, capacity);
	struct tm utc;

	gmtime_r(&time.tv_sec, &utc);
	text_addf(&text, "%04d-%02d-%02dT%02d:%02d:%02d.%06ldZ", utc.tm_year + 1900, utc.tm_mon + 1,
		  utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec, time.tv_nsec / 1000);
	return buffer;
}

uint64_t real_ns_at(uint64_t mono_ns)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return minus_u64((uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec + mono_ns,
			 clock_mono_ns());
}
