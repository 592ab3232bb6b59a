/* SPDX-License-Identifier: BSD-2-Clause */
/* Which domains the settings guard, and the limits that they declare on them. Pure. */
#pragma once

#include <oomward/abi.h>

#include "settings/settings.h"

/* What else a declared limit can depend on. */
struct declared_context {
	uint64_t machine_bytes; /* MemTotal */
	uint64_t swap_bytes;
	uint64_t swap_free_bytes;
	uint32_t cpu_count; /* that the domain's jobs run on */
};

/* A limit, and how much there is of what it counts. Without a limit, UNLIMITED_BYTES. */
struct declared {
	uint64_t limit_bytes;
	uint64_t used_bytes;
};

/* Fills in all but `cpu_count`. It is the one function here that asks the kernel. */
struct declared_context declared_context_now(void);

/* Whether the cgroup, "/" for the machine, lies within what `--cgroup` confines the agent to. */
bool declared_guards(const struct settings *settings, const char *cgroup);

/* The `limit` of [agent] or of a rule on this very cgroup, whichever is lower. */
uint64_t declared_cgroup_bytes(const struct settings *settings, const char *cgroup,
			       uint64_t machine_bytes);

/* Of that, `min-available` and `margin-per-core`, the one with the least room. */
struct declared declared_on_domain(const struct settings *settings, const char *cgroup,
				   const struct gauge *gauge,
				   const struct declared_context *context);

/* The one with less room. */
struct declared declared_nearer(struct declared a, struct declared b);

/* The nearer of `declared` and another limit on what the domain's jobs hold. */
struct declared declared_with_limit(struct declared declared, const struct gauge *gauge,
				    uint64_t limit_bytes);

/* The lowest limit that any rule puts on single processes. */
uint64_t declared_least_process_bytes(const struct settings *settings, uint64_t machine_bytes);
