/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A kill by the agent moves none of the kernel's counters, so it is left where operators look for
 * one: in the kernel's log, and in the attributes that systemd reads from the victim's cgroup.
 */
#pragma once

#include "log/record.h"

int traces_open(void);
void traces_leave(const struct record *preemption, const char *summary);
bool traces_are_idle(void);
