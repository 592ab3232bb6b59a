/* SPDX-License-Identifier: BSD-2-Clause */
/* What only files can tell about a snapshot. Reading them can block. */
#pragma once

#include <oomward/abi.h>

#include "settings/settings.h"

enum mark {
	MARK_OMIT = 1 << 0,
	MARK_AVOID = 1 << 1
};

struct clues {
	uint64_t program_rules[SNAPSHOT_MAX_PROCESSES]; /* see rules_match_program() */
	uint8_t marks[SNAPSHOT_MAX_CGROUPS];
};

uint8_t clues_read_marks(const char *cgroup);

/* From any living thread of the process. Returns false if it cannot be told. */
bool clues_read_program(const struct settings *settings, uint32_t tid, uint64_t *rules);

/* For a program that cannot be read: a rule that would protect it is taken to match. */
uint64_t clues_cautious_rules(const struct settings *settings);
