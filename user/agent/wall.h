/* SPDX-License-Identifier: BSD-2-Clause */
/* Answers the tasks that are held at a wall, and notes the kernel's own kills. */
#pragma once

#include "agent/agent.h"

/* Takes a message of the alarm ring. A wall only queues. */
void wall_hear(const struct message *message);

/* Serves the most deserving wall. Returns false if none waits. */
bool wall_serve(void);
