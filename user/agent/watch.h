/* SPDX-License-Identifier: BSD-2-Clause */
/* Looks at a domain while it moves, and not at all once it has come to rest. */
#pragma once

#include "agent/domain.h"

/* Takes a message of the notice ring. */
void watch_hear(const struct message *message);

void watch_look(struct cgroup_handle handle);

/* The domain that is next to be looked at with no notice, or NULL. */
struct domain *watch_next(void);
