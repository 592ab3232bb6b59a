/* SPDX-License-Identifier: BSD-2-Clause */
/* OOM kills in a kernel log, as dmesg, /dev/kmsg, journalctl and syslog write it. */
#pragma once

#include "base/base.h"

struct kernel_time {
	uint64_t uptime_ns; /* printk's clock; 0 if the line has none */
	uint64_t time_ns;   /* since 1970; 0 if the line has none */
	bool whole_seconds; /* time_ns has been rounded down */
};

/* Strings last for the call; those that the log does not give are "". */
struct kernel_kill {
	uint32_t event;       /* from 1; the same throughout a group kill, which may repeat a pid */
	uint32_t boot_number; /* rises when the host's uptime starts again */
	struct kernel_time time;
	const char *host, *boot_id;
	const char *domain;     /* "/" for the machine */
	const char *constraint; /* "none", "memcg", "cpuset" or "memory_policy"; lasts for ever */
	bool forced;            /* by SysRq, not by a shortage */
	uint64_t limit_bytes;

	uint32_t pid;
	const char *comm, *cgroup;
	uint64_t total_vm_bytes, resident_bytes;
};

struct kernel_log;

/* A date without a year is taken to be the last such date before `latest_ns`. */
struct kernel_log *kernel_log_new(uint64_t latest_ns,
				  void (*found)(void *context, const struct kernel_kill *kill),
				  void *context);

/* `line` is terminated and trimmed, and is overwritten. */
void kernel_log_feed(struct kernel_log *log, char *line, size_t length);

/* Hands over the last kills and frees `log`. True if kills were only ever quoted, never logged. */
bool kernel_log_finish(struct kernel_log *log);
