// SPDX-License-Identifier: BSD-2-Clause
#include "host/host.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "host/file.h"

#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)
#define STATISTICS_BYTES 8192
/* v1 spells "none" as the largest signed size, rounded down to a page. */
#define V1_NONE_FROM_BYTES (1ULL << 62)

struct listing {
	const struct host *host;
	struct host_domain *domains;
	size_t count, capacity;
	char path[CGROUP_PATH_BYTES];
};

const struct host *host_here(void)
{
	static struct host here = { .proc = "/proc", .unified = "/sys/fs/cgroup/unified" };

	if (!here.cgroups) {
		here.is_v1 = cgroup_is_v1();
		here.cgroups = cgroup_mount();
	}
	return &here;
}

static uint64_t read_size(int folder, const char *name, uint64_t otherwise)
{
	char text[32], *end;
	uint64_t bytes;

	file_read_at(folder, name, text, sizeof(text));
	bytes = strtoull(text, &end, 10);
	return end == text || bytes >= V1_NONE_FROM_BYTES ? otherwise : bytes;
}

/* Only these make a cgroup a domain, and most cgroups are read no further. */
static struct host_limits read_memory_limits(const struct host *host, int folder)
{
	return (struct host_limits){
		.max_bytes = read_size(folder, host->is_v1 ? "memory.limit_in_bytes" : "memory.max",
				       HOST_UNLIMITED),
		.high_bytes = host->is_v1 ? HOST_UNLIMITED
					  : read_size(folder, "memory.high", HOST_UNLIMITED),
		.swap_bytes = HOST_UNLIMITED,
		.with_swap_bytes = HOST_UNLIMITED,
	};
}

static bool parse_pressure_line(const char *line, double *percent, uint64_t *total_us)
{
	const char *total = line ? strstr(line, "total=") : NULL;

	if (!total)
		return false;
	*percent = strtod(line + strlen("avg10="), NULL);
	*total_us = strtoull(total + strlen("total="), NULL, 10);
	return true;
}

static struct host_pressure read_pressure(int folder, const char *name)
{
	struct host_pressure pressure = { 0 };
	char text[256];

	file_read_at(folder, name, text, sizeof(text));
	pressure.known = parse_pressure_line(file_field(text, "some"), &pressure.some_percent,
					     &pressure.some_us) &&
			 parse_pressure_line(file_field(text, "full"), &pressure.full_percent,
					     &pressure.full_us);
	return pressure;
}

static void inherit(uint64_t *limit_bytes, const char *statistics, const char *key)
{
	uint64_t bytes = file_number(statistics, key);

	if (bytes && bytes < V1_NONE_FROM_BYTES)
		*limit_bytes = min_u64(*limit_bytes, bytes);
}

/* Returns how much of the usage reclaim could drop. */
static uint64_t read_v1(const struct host *host, int folder, const char *statistics,
			struct host_domain *domain)
{
	char pressure_path[PATH_MAX];

	snprintf(pressure_path, sizeof(pressure_path), "%s%s/memory.pressure", host->unified,
		 domain->path);
	domain->pressure = read_pressure(AT_FDCWD, pressure_path);
	domain->limits.with_swap_bytes =
		read_size(folder, "memory.memsw.limit_in_bytes", HOST_UNLIMITED);
	domain->usage_bytes = read_size(folder, "memory.usage_in_bytes", 0);
	domain->swap_used_bytes = file_number(statistics, "total_swap");
	/* A container sees its own cgroup as the top, and the limits above it only here. */
	if (!strcmp(domain->path, "/")) {
		inherit(&domain->limits.max_bytes, statistics, "hierarchical_memory_limit");
		inherit(&domain->limits.with_swap_bytes, statistics, "hierarchical_memsw_limit");
		domain->limit_bytes = domain->limits.max_bytes;
	}
	return file_number(statistics, "total_active_file") +
	       file_number(statistics, "total_inactive_file");
}

static uint64_t read_v2(int folder, const char *statistics, struct host_domain *domain)
{
	domain->pressure = read_pressure(folder, "memory.pressure");
	domain->limits.swap_bytes = read_size(folder, "memory.swap.max", HOST_UNLIMITED);
	domain->usage_bytes = read_size(folder, "memory.current", 0);
	domain->swap_used_bytes = read_size(folder, "memory.swap.current", 0);
	return file_number(statistics, "active_file") + file_number(statistics, "inactive_file") +
	       file_number(statistics, "slab_reclaimable");
}

static void read_cgroup_at(const struct host *host, int folder, const char *cgroup,
			   struct host_limits limits, struct host_domain *domain)
{
	char statistics[STATISTICS_BYTES];
	uint64_t reclaimable_bytes;
	struct stat status;

	*domain = (struct host_domain){
		.id = fstat(folder, &status) ? 0 : status.st_ino,
		.limit_bytes = min_u64(limits.max_bytes, limits.high_bytes),
		.limits = limits,
	};
	snprintf(domain->path, sizeof(domain->path), "%s", cgroup);
	file_read_at(folder, "memory.stat", statistics, sizeof(statistics));
	reclaimable_bytes = host->is_v1 ? read_v1(host, folder, statistics, domain)
					: read_v2(folder, statistics, domain);
	domain->unreclaimable_bytes = minus_u64(domain->usage_bytes, reclaimable_bytes);
}

static int open_cgroup(const struct host *host, const char *cgroup)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s%s", host->cgroups, cgroup);
	return open(path, FOLDER_FLAGS);
}

int host_read_cgroup(const struct host *host, const char *cgroup, struct host_domain *domain)
{
	CLOSE_ON_RETURN const int folder = open_cgroup(host, cgroup);

	if (folder < 0)
		return -errno;
	read_cgroup_at(host, folder, cgroup, read_memory_limits(host, folder), domain);
	return 0;
}

static int read_machine(const struct host *host, struct host_domain *domain)
{
	CLOSE_ON_RETURN const int proc = open(host->proc, FOLDER_FLAGS);
	char meminfo[STATISTICS_BYTES];
	ssize_t length = file_read_at(proc, "meminfo", meminfo, sizeof(meminfo));
	uint64_t total_bytes = file_number(meminfo, "MemTotal:") * KIB;
	uint64_t swap_bytes = file_number(meminfo, "SwapTotal:") * KIB;
	struct stat status;

	*domain = (struct host_domain){
		.path = "/",
		.id = stat(host->cgroups, &status) ? 0 : status.st_ino,
		.limit_bytes = total_bytes,
		.limits = { total_bytes, HOST_UNLIMITED, swap_bytes, HOST_UNLIMITED },
		.usage_bytes = minus_u64(total_bytes, file_number(meminfo, "MemFree:") * KIB),
		.unreclaimable_bytes =
			minus_u64(total_bytes, file_number(meminfo, "MemAvailable:") * KIB),
		.swap_used_bytes = minus_u64(swap_bytes, file_number(meminfo, "SwapFree:") * KIB),
		.pressure = read_pressure(proc, "pressure/memory"),
	};
	return length < 0 ? (int)length : 0;
}

int host_read_domain(const struct host *host, const char *cgroup, struct host_domain *domain)
{
	return strcmp(cgroup, "/") ? host_read_cgroup(host, cgroup, domain)
				   : read_machine(host, domain);
}

static struct host_domain *listing_append(struct listing *listing)
{
	if (listing->count == listing->capacity) {
		size_t capacity = listing->capacity * 2 + 16;
		struct host_domain *grown =
			reallocarray(listing->domains, capacity, sizeof(*grown));

		if (!grown)
			return NULL;
		listing->domains = grown;
		listing->capacity = capacity;
	}
	return &listing->domains[listing->count++];
}

static int list_children(struct listing *listing, int folder, size_t path_length);

/* A cgroup that vanishes meanwhile, or that this user may not enter, is passed over. */
static int list_child(struct listing *listing, int parent, const char *name, size_t path_length)
{
	struct text path = text_in(listing->path + path_length, CGROUP_PATH_BYTES - path_length);
	CLOSE_ON_RETURN const int folder = openat(parent, name, FOLDER_FLAGS);
	struct host_domain *domain;
	struct host_limits limits;

	text_addf(&path, "/%s", name);
	if (folder < 0 || path.overflowed)
		return 0;
	limits = read_memory_limits(listing->host, folder);
	if (min_u64(limits.max_bytes, limits.high_bytes) != HOST_UNLIMITED) {
		domain = listing_append(listing);
		if (!domain)
			return -ENOMEM;
		read_cgroup_at(listing->host, folder, listing->path, limits, domain);
	}
	return list_children(listing, folder, path_length + path.length);
}

static int list_children(struct listing *listing, int folder, size_t path_length)
{
	const struct dirent *entry;
	struct stat status;
	int error = 0;
	DIR *entries;

	/* Two links mean no children, which saves listing some seventy files in each leaf. */
	if (fstat(folder, &status) || status.st_nlink == 2)
		return 0;
	entries = fdopendir(fcntl(folder, F_DUPFD_CLOEXEC, 0));
	if (!entries)
		return -errno;
	while (!error && (entry = readdir(entries)))
		if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
		    strcmp(entry->d_name, "..") != 0)
			error = list_child(listing, folder, entry->d_name, path_length);
	closedir(entries);
	return error;
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct host_domain *)a)->path, ((const struct host_domain *)b)->path);
}

int host_list_domains(const struct host *host, struct host_domain **domains)
{
	CLOSE_ON_RETURN const int root = open_cgroup(host, "/");
	struct listing listing = { .host = host };
	struct host_domain *machine = listing_append(&listing);
	int error = machine ? read_machine(host, machine) : -ENOMEM;

	if (!error && root >= 0)
		error = list_children(&listing, root, 0);
	if (error) {
		free(listing.domains);
		return error;
	}
	qsort(listing.domains, listing.count, sizeof(*listing.domains), compare_paths);
	*domains = listing.domains;
	return (int)listing.count;
}

uint32_t host_count_cpus(const struct host *host, const char *cgroup)
{
	char path[CGROUP_PATH_BYTES], list[4 * KIB];

	snprintf(path, sizeof(path), "%s", cgroup);
	for (; strlen(path) > 1; *strrchr(path, '/') = '\0') {
		CLOSE_ON_RETURN const int folder = open_cgroup(host, path);

		if (file_read_at(folder, "cpuset.cpus.effective", list, sizeof(list)) > 0)
			return file_count_listed(list);
	}
	return (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
}

ssize_t host_read_process(const struct host *host, pid_t pid, const char *name, char *buffer,
			  size_t capacity)
{
	char path[PATH_MAX];
	ssize_t length;

	snprintf(path, sizeof(path), "%s/%d/%s", host->proc, pid, name);
	length = file_read_at(AT_FDCWD, path, buffer, capacity);
	return length == -ENOENT ? -ESRCH : length;
}

/* A line reads "ID:CONTROLLER,...:PATH", with no controller on v2. */
static const char *memory_path_in(const struct host *host, char *line)
{
	char *controllers;

	strsep(&line, ":");
	controllers = strsep(&line, ":");
	if (!host->is_v1)
		return controllers && !*controllers ? line : NULL;
	while (controllers)
		if (!strcmp(strsep(&controllers, ","), "memory"))
			return line;
	return NULL;
}

int host_process_cgroup(const struct host *host, pid_t pid, char cgroup[static CGROUP_PATH_BYTES])
{
	char text[4 * PATH_MAX], *lines = text;
	ssize_t length = host_read_process(host, pid, "cgroup", text, sizeof(text));
	const char *path = NULL;

	if (length < 0)
		return (int)length;
	while (lines && !path)
		path = memory_path_in(host, strsep(&lines, "\n"));
	if (snprintf(cgroup, CGROUP_PATH_BYTES, "%s", path ?: "/") >= CGROUP_PATH_BYTES)
		return -ENAMETOOLONG;
	return 0;
}
