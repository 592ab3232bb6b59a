/* SPDX-License-Identifier: BSD-2-Clause */
/* Adds processes up into jobs. */
#pragma once

#include "policy/policy.h"

/* Fills `jobs`, unranked, and each process's `head`, once units_assign() has run. */
void gather_jobs(const struct shortage *shortage, struct decision *decision);
