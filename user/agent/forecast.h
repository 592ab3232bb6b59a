/* SPDX-License-Identifier: BSD-2-Clause */
/* When a domain will be full. A single burst forecasts nothing: two stretches must both climb. */
#pragma once

#include "base/base.h"

#define FORECAST_STRETCH_NS (300 * MILLISECOND_NS)

struct forecast {
	struct forecast_point {
		uint64_t mono_ns;
		uint64_t bytes;
	} points[3]; /* the latest first */
};

void forecast_note(struct forecast *forecast, uint64_t mono_ns, uint64_t bytes);

/* At the slower of the last two stretches' rates; 0 if it is not filling. */
uint64_t forecast_time_left_ms(const struct forecast *forecast, uint64_t room_bytes);
