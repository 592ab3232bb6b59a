/* SPDX-License-Identifier: BSD-2-Clause */
/* The steps before the wall: a warning, a rule's relief, and a rule's time to exit. */
#pragma once

#include "agent/assess.h"

/* Takes whichever are due in the assessed domain, and ends an incident that has blown over. */
void gentle_steps(void);

/* How much more it can take before one of them is due. */
uint64_t gentle_room_bytes(void);
