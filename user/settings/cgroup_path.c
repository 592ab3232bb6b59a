// SPDX-License-Identifier: BSD-2-Clause
#include "settings/cgroup_path.h"

#include <string.h>

#define V2_MOUNT "/sys/fs/cgroup"
#define V1_MOUNT V2_MOUNT "/memory"

bool cgroup_is_v1(void)
{
	return !access(V1_MOUNT "/memory.limit_in_bytes", F_OK);
}

const char *cgroup_mount(void)
{
	return cgroup_is_v1() ? V1_MOUNT : V2_MOUNT;
}

const char *cgroup_file_path(char *buffer, size_t capacity, const char *cgroup, const char *name)
{
	struct text path = text_in(buffer, capacity);

	text_addf(&path, "%s%s%s%s", cgroup_mount(), strcmp(cgroup, "/") ? cgroup : "",
		  name ? "/" : "", name ? name : "");
	return buffer;
}
