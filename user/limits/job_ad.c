// SPDX-License-Identifier: BSD-2-Clause
#include "limits/job_ad.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <linux/openat2.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "classad/classad.h"
#include "host/file.h"
#include "policy/workload.h"

#define AD_VARIABLE "_CONDOR_JOB_AD="
#define NOBODY 65534
#define MAX_GROUPS 256
#define MAX_GENERATIONS 1024

struct request {
	const char *path;
	bool is_process; /* the path is not the ad, but its process's folder in /proc */
};

/* The child's functions below leave through this on any failure. */
static _Noreturn void answer(int pipe, const struct job_policies *policies)
{
	_exit(write(pipe, policies, sizeof(*policies)) != sizeof(*policies));
}

static _Noreturn void give_up(int pipe, const char *what, int error)
{
	struct job_policies policies = { 0 };

	snprintf(policies.problem, sizeof(policies.problem), "%s%s%s", what, error ? ": " : "",
		 error ? strerror(error) : "");
	answer(pipe, &policies);
}

static void become(int pipe, uid_t uid, gid_t gid, const gid_t *groups, size_t group_count)
{
	cap_t none = cap_init();

	if (!geteuid() && (setgroups(group_count, groups) || setresgid(gid, gid, gid) ||
			   setresuid(uid, uid, uid)))
		give_up(pipe, "cannot give up root's rights", errno);
	/* Not dumpable: the user whose ID this now has cannot attach to it. */
	if (!none || cap_set_proc(none) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_DUMPABLE, 0) || prctl(PR_SET_PDEATHSIG, SIGKILL))
		give_up(pipe, "cannot give up privileges", errno);
	cap_free(none);
}

/* Root's own job is the exception: it stays root until the file is open. */
static void become_owner(int pipe, int process)
{
	char status[16384], *end;
	gid_t groups[MAX_GROUPS];
	const char *list;
	size_t count = 0;
	uid_t uid;

	file_read_at(process, "status", status, sizeof(status));
	list = file_field(status, "Groups:");
	if (!list)
		give_up(pipe, "cannot tell whose it is", 0);
	for (; count < MAX_GROUPS && *list >= '0' && *list <= '9'; list = end + (*end == ' '))
		groups[count++] = (gid_t)strtoul(list, &end, 10);
	uid = (uid_t)file_number(status, "Uid:");
	if (uid)
		become(pipe, uid, (gid_t)file_number(status, "Gid:"), groups, count);
}

/* Never freed: the child is short-lived. */
static const char *find_ad_variable(int pipe, int process)
{
	FILE *environment = fdopen(openat(process, "environ", O_RDONLY | O_CLOEXEC), "r");
	static char *entry;
	size_t capacity = 0;
	bool found = false;

	if (!environment)
		give_up(pipe, "cannot tell whether the process has one", errno);
	while (!found && getdelim(&entry, &capacity, '\0', environment) > 0)
		found = !strncmp(entry, AD_VARIABLE, strlen(AD_VARIABLE));
	fclose(environment);
	return found && entry[strlen(AD_VARIABLE)] ? entry + strlen(AD_VARIABLE) : NULL;
}

/* The path is the job's view, so it and its links resolve inside the job's root. */
static int open_as_job(int pipe, int process, const char *path)
{
	bool is_absolute = *path == '/';
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC,
		.resolve =
			RESOLVE_NO_MAGICLINKS | (is_absolute ? RESOLVE_IN_ROOT : RESOLVE_BENEATH),
	};
	int start = openat(process, is_absolute ? "root" : "cwd", O_PATH | O_CLOEXEC), handle;
	struct stat status;
	char link[32];

	if (start < 0)
		return -1;
	become_owner(pipe, process);
	handle = (int)syscall(SYS_openat2, start, path, &how, sizeof(how));
	if (handle < 0 || fstat(handle, &status))
		return -1;
	/* Merely opening a device can do things. */
	if (!S_ISREG(status.st_mode))
		give_up(pipe, "it is not a regular file", 0);
	snprintf(link, sizeof(link), "/proc/self/fd/%d", handle);
	return open(link, O_RDONLY | O_CLOEXEC);
}

static int open_ad(int pipe, const struct request *request)
{
	const char *path;
	int process;

	if (!request->is_process)
		return open(request->path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
	/* One handle for every file, in case the process ID is reused meanwhile. */
	process = open(request->path, O_PATH | O_CLOEXEC);
	path = process < 0 ? NULL : find_ad_variable(pipe, process);
	if (!path)
		answer(pipe, &(struct job_policies){ 0 });
	return open_as_job(pipe, process, path);
}

static _Noreturn void serve(int pipe, const struct request *request)
{
	static char bytes[CLASSAD_MAX_BYTES + 2];
	struct job_policies policies = { 0 };
	ssize_t length;
	int ad;

	/* If this gets stuck in the kernel, whoever reads the command's output must not wait. */
	dup2(pipe, STDOUT_FILENO);
	dup2(pipe, STDERR_FILENO);
	ad = open_ad(pipe, request);
	if (ad < 0)
		give_up(pipe, "cannot open it", errno);
	become(pipe, NOBODY, NOBODY, NULL, 0);
	length = file_read(ad, bytes, sizeof(bytes));
	/* Closing can wait on the filesystem too, so it comes before the answer. */
	close(ad);
	if (length < 0)
		give_up(pipe, "cannot read it", (int)-length);
	job_policies_find(bytes, (size_t)length, &policies);
	answer(pipe, &policies);
}

/* The answer is one atomic write. Its sender has parsed hostile text, so it is checked. */
static const char *await_answer(int pipe, struct job_policies *policies)
{
	struct pollfd ready = { .fd = pipe, .events = POLLIN };

	_Static_assert(sizeof(*policies) <= PIPE_BUF, "one write");
	if (poll(&ready, 1, JOB_AD_TIME_LIMIT_NS / MILLISECOND_NS) <= 0)
		return "reading it takes too long";
	if (read(pipe, policies, sizeof(*policies)) != sizeof(*policies))
		return "its reader ended without an answer";
	policies->problem[sizeof(policies->problem) - 1] = '\0';
	for (size_t i = 0; i < JOB_POLICY_COUNT; i++)
		policies->each[i].note[sizeof(policies->each[i].note) - 1] = '\0';
	return NULL;
}

static const char *ask_child(const struct request *request, struct job_policies *policies)
{
	const char *problem;
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return strerror(errno);
	child = fork();
	if (!child)
		serve(ends[1], request);
	close(ends[1]);
	problem = child < 0 ? strerror(errno) : await_answer(ends[0], policies);
	close(ends[0]);
	/* One that did not answer may be past killing too, so nothing waits for it. */
	if (child > 0 && !kill(child, SIGKILL))
		waitpid(child, NULL, problem ? WNOHANG : 0);
	return problem;
}

static void ask(const struct request *request, struct job_policies *policies)
{
	const char *problem = ask_child(request, policies);

	if (!problem)
		return;
	*policies = (struct job_policies){ 0 };
	snprintf(policies->problem, sizeof(policies->problem), "%s", problem);
}

void job_ad_of_process(const struct host *host, pid_t pid, struct job_policies *policies)
{
	char folder[PATH_MAX];

	snprintf(folder, sizeof(folder), "%s/%d", host->proc, pid);
	ask(&(struct request){ .path = folder, .is_process = true }, policies);
}

/* Cuts the process's cgroup down to its slot; returns false if it is in none. */
static bool find_slot(const struct host *host, pid_t pid, char slot[static CGROUP_PATH_BYTES])
{
	if (host_process_cgroup(host, pid, slot))
		return false;
	for (char *slash; (slash = strrchr(slot, '/')); *slash = '\0')
		if (workload_kind(slot) == WORKLOAD_CONDOR_SLOT)
			return true;
	return false;
}

/* Returns how many there are, from the process itself upwards. */
static size_t list_ancestors_in_slot(const struct host *host, pid_t pid,
				     pid_t ancestors[static MAX_GENERATIONS])
{
	char slot[CGROUP_PATH_BYTES], parents_slot[CGROUP_PATH_BYTES], status[1024];
	size_t count = 0;

	ancestors[count++] = pid;
	if (!find_slot(host, pid, slot))
		return count;
	while (count < MAX_GENERATIONS) {
		host_read_process(host, pid, "status", status, sizeof(status));
		pid = (pid_t)file_number(status, "PPid:");
		if (!find_slot(host, pid, parents_slot) || strcmp(slot, parents_slot) != 0)
			break;
		ancestors[count++] = pid;
	}
	return count;
}

void job_ad_of_job(const struct host *host, pid_t pid, struct job_policies *policies)
{
	uint64_t deadline_ns = clock_mono_ns() + JOB_AD_TIME_LIMIT_NS;
	pid_t ancestors[MAX_GENERATIONS];
	size_t left = list_ancestors_in_slot(host, pid, ancestors);

	do
		job_ad_of_process(host, ancestors[--left], policies);
	while (left && !policies->has_ad && clock_mono_ns() < deadline_ns);
}

void job_ad_from_file(const char *path, struct job_policies *policies)
{
	ask(&(struct request){ .path = path }, policies);
}
