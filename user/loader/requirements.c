// SPDX-License-Identifier: BSD-2-Clause
#include "loader/requirements.h"

#include <fcntl.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "host/file.h"
#include "loader/privileges.h"
#include "log/record.h"
#include "settings/cgroup_path.h"

/* The kernel gives its first namespaces these fixed numbers. */
#define INITIAL_USER_NAMESPACE 0xeffffffdU
#define INITIAL_PID_NAMESPACE 0xeffffffcU

/* A kernel built without such namespaces has no file for them. */
static bool is_in_namespace(const char *path, ino_t inode)
{
	struct stat namespace;

	return stat(path, &namespace) || namespace.st_ino == inode;
}

static bool file_holds(const char *path, const char *word)
{
	char text[256];

	return file_read_at(AT_FDCWD, path, text, sizeof(text)) > 0 && strstr(text, word);
}

static bool may_load(void)
{
	return is_in_namespace("/proc/self/ns/user", INITIAL_USER_NAMESPACE) &&
	       (privileges_include(CAP_SYS_ADMIN) ||
		(privileges_include(CAP_BPF) && privileges_include(CAP_PERFMON)));
}

static bool may_kill(void)
{
	return privileges_include(CAP_KILL);
}

static bool sees_every_process(void)
{
	return is_in_namespace("/proc/self/ns/pid", INITIAL_PID_NAMESPACE);
}

static bool has_btf(void)
{
	return !access(KERNEL_BTF_PATH, F_OK);
}

static bool may_read_kernel(void)
{
	return !file_holds("/sys/kernel/security/lockdown", "[confidentiality]");
}

const struct requirement requirements[] = {
	{ "the right to load BPF programs", may_load,
	  "loading BPF programs needs root, or CAP_BPF and CAP_PERFMON, outside any user namespace; use sudo",
	  false },
	{ "the right to kill", may_kill,
	  "killing other users' jobs needs root or CAP_KILL; use sudo", true },
	{ "the host's PID namespace", sees_every_process,
	  "this is a private PID namespace, which cannot name the machine's processes; use --pid=host, or hostPID: true",
	  false },
	{ "the kernel's BTF", has_btf,
	  "there is no BTF at /sys/kernel/btf/vmlinux; mount sysfs, or boot a kernel with CONFIG_DEBUG_INFO_BTF=y",
	  false },
	{ "BPF may read kernel memory", may_read_kernel,
	  "the kernel is locked down against reading its memory; boot with lockdown=integrity",
	  false },
};

const size_t requirement_count = COUNT_OF(requirements);

/* A busy-wait with preemption off would break a real-time kernel's promises. */
static bool is_preempt_rt(void)
{
	struct utsname kernel;

	return !uname(&kernel) && strstr(kernel.version, "PREEMPT_RT");
}

static bool has_memory_controller(void)
{
	return cgroup_is_v1() || file_holds(CGROUP_FILE("/", "cgroup.controllers"), "memory");
}

uint32_t requirements_degraded(void)
{
	return (file_holds("/proc/pressure/memory", "some") ? 0 : 1U << DEGRADED_PSI) |
	       (is_preempt_rt() ? 1U << DEGRADED_HOLD : 0) |
	       (has_memory_controller() ? 0 : 1U << DEGRADED_MEMCG);
}
