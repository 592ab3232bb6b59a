/* SPDX-License-Identifier: BSD-2-Clause */
/* Cgroups are named from the root of the hierarchy that holds the memory controller: "/a/b". */
#pragma once

#include "base/text.h"

/* A longer path is cut, and ends in "...". */
#define CGROUP_PATH_BYTES 1024

/* Where that hierarchy is mounted: /sys/fs/cgroup, or its memory/ on cgroup v1. */
const char *cgroup_mount(void);
bool cgroup_is_v1(void);

/* The file or, with a NULL `name`, the folder of a cgroup. Returns `buffer`. */
const char *cgroup_file_path(char *buffer, size_t capacity, const char *cgroup, const char *name);
#define CGROUP_FILE(cgroup, name)                                                                  \
	cgroup_file_path((char[CGROUP_PATH_BYTES + 64]){ 0 }, CGROUP_PATH_BYTES + 64, cgroup, name)
