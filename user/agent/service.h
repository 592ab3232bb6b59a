/* SPDX-License-Identifier: BSD-2-Clause */
/* systemd's notification protocol. Without NOTIFY_SOCKET, all of it does nothing. */
#pragma once

#include "agent/agent.h"

void service_open(void);

/* Never blocks. `state` is such as "READY=1". */
void service_notify(const char *state);

uint64_t service_next_ping_ns(void);
void service_ping(void);
