// SPDX-License-Identifier: BSD-2-Clause
#include "loader/privileges.h"

#include <fcntl.h>
#include <string.h>
#include <sys/capability.h>

#include "host/file.h"

#define ADJUSTMENT_PATH "/proc/self/oom_score_adj"
#define EXEMPT "-1000\n"

static const uint64_t kept = 1ULL << CAP_KILL | 1ULL << CAP_IPC_LOCK | 1ULL << CAP_SYS_NICE |
			     1ULL << CAP_DAC_OVERRIDE | /* attributes of delegated cgroups */
			     1ULL << CAP_SYS_PTRACE |   /* /proc/PID/exe, for rules */
			     1ULL << CAP_SETUID |
			     1ULL << CAP_SETGID; /* to read a job ad as its owner */

bool privileges_include(int capability)
{
	cap_t capabilities = cap_get_proc();
	cap_flag_value_t value = CAP_CLEAR;

	cap_get_flag(capabilities, capability, CAP_EFFECTIVE, &value);
	cap_free(capabilities);
	return value == CAP_SET;
}

bool privileges_exempt_from_oom(void)
{
	CLOSE_ON_RETURN int fd = open(ADJUSTMENT_PATH, O_WRONLY | O_CLOEXEC);
	char adjustment[16];

	return write(fd, EXEMPT, strlen(EXEMPT)) > 0 ||
	       (file_read_at(AT_FDCWD, ADJUSTMENT_PATH, adjustment, sizeof(adjustment)) > 0 &&
		!strcmp(adjustment, EXEMPT));
}

/* Root regains its bounding and inheritable sets at exec; anyone else keeps the ambient set. */
void privileges_narrow(void)
{
	cap_t capabilities = cap_get_proc();

	for (cap_value_t capability = 0; capability < (cap_value_t)cap_max_bits(); capability++) {
		if (kept >> capability & 1)
			continue;
		cap_drop_bound(capability);
		cap_set_flag(capabilities, CAP_INHERITABLE, 1, &capability, CAP_CLEAR);
	}
	cap_set_proc(capabilities);
	cap_free(capabilities);
}
