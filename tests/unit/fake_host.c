// SPDX-License-Identifier: BSD-2-Clause
#include "fake_host.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "unit.h"

static char top[64];

const char *fake_path(const char *relative)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", top, relative);
	return path;
}

void fake_write_bytes(const char *relative, const char *content, size_t length)
{
	char *path = strdup(fake_path(relative));
	FILE *file;

	for (char *slash = path + strlen(top); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0755);
	}
	file = fopen(path, "w");
	assert_non_null(file);
	assert_int_equal(fwrite(content, 1, length, file), length);
	assert_int_equal(fclose(file), 0);
	free(path);
}

void fake_write(const char *relative, const char *content)
{
	fake_write_bytes(relative, content, strlen(content));
}

int fake_host_make(void **state)
{
	static char proc[80], cgroups[80], unified[80];
	static struct host host;

	umask(022);
	snprintf(top, sizeof(top), "/tmp/oomward-host-XXXXXX");
	if (!mkdtemp(top) || chmod(top, 0755))
		return -1;
	snprintf(proc, sizeof(proc), "%s/proc", top);
	snprintf(cgroups, sizeof(cgroups), "%s/cgroups", top);
	snprintf(unified, sizeof(unified), "%s/unified", top);
	host = (struct host){ .proc = proc, .cgroups = cgroups, .unified = unified };
	fake_write("proc/meminfo", "MemTotal:        1048576 kB\nMemFree:          262144 kB\n"
				   "MemAvailable:     786432 kB\nSwapTotal:             0 kB\n");
	fake_write("cgroups/cgroup.procs", "");
	*state = &host;
	return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

int fake_host_remove(void **state)
{
	(void)state;
	return nftw(top, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
