/* SPDX-License-Identifier: BSD-2-Clause */
/* Why a process ranks where it does: `oomward explain`, and Enter in `top`. */
#pragma once

#include "live/live.h"
#include "top/canvas.h"

/* Replaces `live->domains`. -ESRCH, with nothing drawn, unless the agent knows the process. */
int draw_explanation(struct canvas *canvas, struct live *live, uint32_t pid);
