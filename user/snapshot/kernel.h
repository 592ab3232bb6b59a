/* SPDX-License-Identifier: BSD-2-Clause */
/* The running BPF programs, reached through their pins. libbpf would triple the agent's size. */
#pragma once

#include <limits.h>

#include <oomward/abi.h>

#include "settings/settings.h"

enum pin {
	PIN_REQUEST,
	PIN_DESKS,
	PIN_CONTROLS,
	PIN_SETTINGS,
	PIN_ALARMS,
	PIN_NOTICES,
	PIN_TASKS,
	PIN_DOMAINS,
	PIN_COUNT
};

extern const char *const pin_names[PIN_COUNT];

/* A folder among the pins. Commands lock it to take turns at their one desk. */
#define PIN_TURNS "turns"

/* What `oomward run` tells the agent that it becomes, and the agent the command that it spawns. */
#define PINS_VARIABLE "OOMWARD_AGENT_PINS"
#define COMMAND_VARIABLE "OOMWARD_AGENT_COMMAND"
#define AGENT_PID_VARIABLE "OOMWARD_AGENT_PID"

struct kernel {
	int request_fd;
	int settings_fd;
	struct desk *desk;
	volatile struct controls *controls;
};

/* -EPROTO if the pins are another version's. What it opens lasts as long as the process. */
int kernel_open(struct kernel *kernel, const char *pin_path, enum desk_owner owner);

const char *kernel_pin_path(char buffer[static PATH_MAX], const char *folder, const char *name);
int kernel_open_pin(const char *pin_path, enum pin pin);
void kernel_remove_pins(const char *pin_path);

/* Neither allocates nor blocks. */
int kernel_request(struct kernel *kernel, const struct request *request);

/* The settings in force, which commands need in order to rank as the agent does. */
int kernel_read_settings(const struct kernel *kernel, struct settings *settings);
int kernel_write_settings(const struct kernel *kernel, const struct settings *settings);
