/* SPDX-License-Identifier: BSD-2-Clause */
/* What the various tools put in front of a kernel message, or around it. */
#pragma once

#include "kernel_log/kernel_log.h"

#define HOST_BYTES 256
#define BOOT_ID_BYTES 40

struct kernel_line {
	char *message; /* inside the line that was given */
	struct kernel_time time;
	char host[HOST_BYTES];
	char boot_id[BOOT_ID_BYTES];
};

/* False if the line is known to come from anything but the kernel. Overwrites `text`. */
bool prefix_strip(char *text, uint64_t latest_ns, struct kernel_line *line);

/* The month, from 0, that `name` abbreviates in some language; -1 if it is none that we know. */
int month_from_name(const char *name);
