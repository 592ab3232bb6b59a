/* SPDX-License-Identifier: BSD-2-Clause */
/* Sizes, loads and attaches the BPF programs, and hands them to the agent. */
#pragma once

#include "base/text.h"
#include "settings/settings.h"

struct oomward_bpf;

struct load_options {
	uint32_t degraded; /* what to do without; loading adds what it finds missing */
	bool is_trial;     /* hold nobody */
	bool is_verbose;
};

/* NULL on failure, and `problem` says why. */
struct oomward_bpf *loader_load(struct load_options *options, struct text *problem);
void loader_unload(struct oomward_bpf *programs);

/* Pins the maps, and lets the links outlive exec. Unpinned, they still end with the process. */
int loader_hand_over(struct oomward_bpf *programs, const struct settings *settings,
		     const char *pin_path, struct text *problem);

/* The kernel memory that the maps take, by its own account. */
uint64_t loader_map_bytes(const struct oomward_bpf *programs);
