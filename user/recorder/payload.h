/* SPDX-License-Identifier: BSD-2-Clause */
/* What a frame's payload means. */
#pragma once

#include "recorder/layout.h"

/* Returns 1; 0 for a kind from a later release; or -EBADMSG. `record` points into `payload`. */
int payload_decode(const struct frame *frame, const char *payload, struct oomward_record *record);
