/* SPDX-License-Identifier: BSD-2-Clause */
/* Units and the few one-liners that every folder needs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

#include <oomward/units.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define CLOSE_ON_RETURN __attribute__((cleanup(fd_close)))

static inline void fd_close(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

/* The clock of bpf_ktime_get_ns() and of a task's start time. */
static inline uint64_t clock_mono_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec;
}

static inline struct timespec timespec_from_ns(uint64_t ns)
{
	return (struct timespec){ .tv_sec = (time_t)(ns / SECOND_NS),
				  .tv_nsec = (long)(ns % SECOND_NS) };
}
