/* SPDX-License-Identifier: BSD-2-Clause */
/* What the command may do, and the little of it that the agent keeps. */
#pragma once

#include "base/base.h"

bool privileges_include(int capability);

/* Sets oom_score_adj to -1000, unless a service manager already has. */
bool privileges_exempt_from_oom(void);

/* Takes effect at the next exec, and for good. */
void privileges_narrow(void);
