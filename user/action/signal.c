// SPDX-License-Identifier: BSD-2-Clause
#include "action/signal.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>

#include "action/reaper.h"
#include "snapshot/survey.h"

/*
 * A pidfd is charged to the agent's cgroup, and asking for one there would itself bring on the
 * OOM killer. The pid has been checked microseconds before; the victim must free its own memory.
 */
static int signal_by_pid(struct kernel *kernel, const struct process_facts *process, int signal)
{
	if (!survey_finds(kernel, process->pid, process->start_ns))
		return -ESRCH;
	return kill((pid_t)process->pid, signal) ? -errno : 0;
}

int signal_process(struct kernel *kernel, const struct process_facts *process, int signal,
		   bool agent_is_short)
{
	int pidfd = agent_is_short ? -1 : (int)syscall(SYS_pidfd_open, process->pid, 0);
	int error = -ESRCH;

	if (pidfd < 0)
		return signal_by_pid(kernel, process, signal);
	if (survey_finds(kernel, process->pid, process->start_ns))
		error = syscall(SYS_pidfd_send_signal, pidfd, signal, NULL, 0) ? -errno : 0;
	/* The kernel refuses to reap a process that has survived its signal. */
	if (!error && process->freed_bytes >= NOTABLE_BYTES)
		reaper_give(pidfd, process->pid, process->freed_bytes);
	else
		close(pidfd);
	return error;
}
