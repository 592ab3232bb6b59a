/* SPDX-License-Identifier: BSD-2-Clause */
/* Records from the flight recorder as JSON Lines, with the log's envelope. */
#pragma once

#include <oomward/recorder.h>

#include "base/text.h"

/* Enough for any record, with every byte of its names escaped. */
#define RECORDED_JSON_BYTES (7 * OOMWARD_PAYLOAD_BYTES)

/* One line; before it, a `missed` line if the reader fell behind. */
void recorded_add_json(struct text *text, const struct oomward_record *record,
		       const struct oomward_agent *agent);
