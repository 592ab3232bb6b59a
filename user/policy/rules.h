/* SPDX-License-Identifier: BSD-2-Clause */
/* Which rules match a process, and what they set. A set of rules is one bit for each. */
#pragma once

#include "policy/job.h"

struct subject {
	const char *cgroup;
	const char *comm;
	uint32_t uid;
	uint64_t program_rules; /* from rules_match_program() */
};

/* Rules that look at the executable or the arguments, which only /proc can tell. */
uint64_t rules_needing_program(const struct settings *settings);

/* Those of them that fit. `arguments` is as in /proc/PID/cmdline, terminated; it is overwritten. */
uint64_t rules_match_program(const struct settings *settings, const char *executable,
			     char *arguments, size_t arguments_bytes);

uint64_t rules_match(const struct settings *settings, const struct subject *subject);

/* Rules that match by cgroup alone, and name this very cgroup: they speak of it as a domain. */
uint64_t rules_match_domain(const struct settings *settings, const char *cgroup);

/* The length of the shortest start of `cgroup` that the rule names; 0 if it names none. */
size_t rule_cgroup_length(const struct settings *settings, const struct rule *rule,
			  const char *cgroup);

/* Rules whose limit binds each matching process, since they match by more than a cgroup. */
uint64_t rules_limiting_processes(const struct settings *settings);

struct effects rules_effects(const struct settings *settings, uint64_t rules);

/* What the rules make of a shield that a process has for other reasons. */
enum shield rules_shield(const struct settings *settings, const struct effects *effects,
			 enum shield innate);
