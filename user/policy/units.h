/* SPDX-License-Identifier: BSD-2-Clause */
/* Which processes live and die together. */
#pragma once

#include "policy/policy.h"

/* Sets each process's `unit` and `root`, once shield_processes() has run. */
void units_assign(const struct shortage *shortage, struct standing *standings);
