/* SPDX-License-Identifier: BSD-2-Clause */
/* A domain that never reaches its wall, because it thrashes or is throttled instead. */
#pragma once

#include "agent/assess.h"

/* From the gauge alone: whether the assessed domain's jobs have to be looked at. */
bool stall_is_possible(void);

/* Counts the time since the last look. Returns whether the stall has lasted long enough. */
bool stall_note(bool jobs_are_assessed);

void stall_act(void);
