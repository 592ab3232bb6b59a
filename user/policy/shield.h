/* SPDX-License-Identifier: BSD-2-Clause */
/* Who is never killed, and who only as a last resort. */
#pragma once

#include "policy/policy.h"

/* Sets each process's `rules` and `shield`. */
void shield_processes(const struct shortage *shortage, struct standing *standings);

/* What the attributes of one cgroup, by index, grant to a job that is all of it or is in it. */
enum shield shield_of_marks(const struct shortage *shortage, size_t cgroup);
