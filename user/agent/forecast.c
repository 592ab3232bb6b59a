// SPDX-License-Identifier: BSD-2-Clause
#include "agent/forecast.h"

#include <math.h>

#define LONGEST_FORECAST_MS (7 * 24 * 3600 * 1000.0)

void forecast_note(struct forecast *forecast, uint64_t mono_ns, uint64_t bytes)
{
	struct forecast_point *points = forecast->points;

	/* A fall ends the forecast at once, and the next climb is measured from there. */
	if (bytes < points[0].bytes)
		*forecast = (struct forecast){ 0 };
	else if (mono_ns < points[0].mono_ns + FORECAST_STRETCH_NS)
		return;
	points[2] = points[1];
	points[1] = points[0];
	points[0] = (struct forecast_point){ mono_ns, bytes };
}

static double bytes_per_ms(const struct forecast_point *later)
{
	const struct forecast_point *earlier = later + 1;

	return (double)(later->bytes - earlier->bytes) * MILLISECOND_NS /
	       (double)(later->mono_ns - earlier->mono_ns);
}

uint64_t forecast_time_left_ms(const struct forecast *forecast, uint64_t room_bytes)
{
	double rate;

	if (!forecast->points[2].mono_ns)
		return 0;
	rate = fmin(bytes_per_ms(&forecast->points[0]), bytes_per_ms(&forecast->points[1]));
	if (rate * LONGEST_FORECAST_MS <= (double)room_bytes)
		return 0;
	return max_u64((uint64_t)((double)room_bytes / rate), 1);
}
