/* SPDX-License-Identifier: BSD-2-Clause */
/* A kernel message as JSON, from journalctl or dmesg. */
#pragma once

#include "kernel_log/prefix.h"

/* False if the entry is known to come from anything but the kernel. Overwrites `text`. */
bool json_entry_read(char *text, struct kernel_line *line);
