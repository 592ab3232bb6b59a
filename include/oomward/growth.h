/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Who is filling memory now. A job's gain is remembered for tens of seconds while it keeps
 * growing at its own pace, so that a slow leak adds up, and fades within a second or two once it
 * stops, so that a service that has just started is not blamed for its size.
 */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

#include <oomward/units.h>

#define GROWTH_HALF_LIFE_NS (30 * SECOND_NS)
#define GROWTH_FADE_NS (250 * MILLISECOND_NS)
#define GROWTH_MIN_PACE_NS (50 * MILLISECOND_NS)
#define GROWTH_MAX_PACE_NS (4 * SECOND_NS)
#define GROWTH_MAX_BYTES (1ULL << 43) /* leaves room for the fixed-point products below */
#define GROWTH_FRACTION_BITS 20

struct growth {
	__u64 level_bytes; /* the memory that the process has taken and still holds */
	__u64 peak_bytes;
	__u64 gained_bytes; /* how much of the level is recent */
	__u64 step_bytes;   /* the part of that since grew_ns */
	__u64 measured_ns;
	__u64 grew_ns; /* its last step of any weight */
	__u64 pace_ns; /* the usual pause between its steps */
};

static inline __u64 growth_scale(__u64 bytes, __u64 numerator, __u64 denominator)
{
	__u64 fraction = (numerator << GROWTH_FRACTION_BITS) / denominator;

	return min_u64(bytes, GROWTH_MAX_BYTES) * fraction >> GROWTH_FRACTION_BITS;
}

/* Halves every half-life; in between, a rational curve within 1% of the exponential. */
static inline __u64 growth_decay(__u64 bytes, __u64 elapsed_ns)
{
	__u64 halvings = min_u64(elapsed_ns / GROWTH_HALF_LIFE_NS, 63);
	__u64 rest_us = elapsed_ns % GROWTH_HALF_LIFE_NS / MICROSECOND_NS;
	__u64 half_life_us = GROWTH_HALF_LIFE_NS / MICROSECOND_NS;

	bytes >>= halvings;
	return bytes - growth_scale(bytes, 693 * rest_us, 1000 * half_life_us + 386 * rest_us);
}

/* An inverse square, not an exponential: of two that have stopped, the later one still leads. */
static inline __u64 growth_fade(__u64 bytes, __u64 idle_ns, __u64 pace_ns)
{
	__u64 pace = min_u64(max_u64(pace_ns, GROWTH_MIN_PACE_NS), GROWTH_MAX_PACE_NS);
	__u64 overdue_us = minus_u64(idle_ns, 2 * pace) / MICROSECOND_NS;
	__u64 fade_us = max_u64(pace, GROWTH_FADE_NS) / MICROSECOND_NS;

	bytes = growth_scale(bytes, fade_us, fade_us + overdue_us);
	return growth_scale(bytes, fade_us, fade_us + overdue_us);
}

static inline void growth_start(struct growth *growth, __u64 level_bytes, __u64 now_ns)
{
	*growth = (struct growth){ .level_bytes = level_bytes,
				   .peak_bytes = level_bytes,
				   .measured_ns = now_ns,
				   .grew_ns = now_ns };
}

/* A trickle beside a large earlier gain is no step, or it would keep that gain alive. */
static inline void growth_step(struct growth *growth, __u64 gain_bytes, __u64 now_ns)
{
	__u64 idle_ns = minus_u64(now_ns, growth->grew_ns);
	__u64 faded_bytes = growth_fade(growth->gained_bytes, idle_ns, growth->pace_ns);
	__u64 longest_ns = min_u64(2 * growth->pace_ns + SECOND_NS / 2, GROWTH_MAX_PACE_NS);
	__u64 level_kib = min_u64(growth->level_bytes, GROWTH_MAX_BYTES) / KIB;

	growth->step_bytes += gain_bytes;
	if (growth->step_bytes < faded_bytes / 32) {
		growth->gained_bytes += gain_bytes;
		return;
	}
	/* A pause matters less, the more the process has taken since. */
	growth->pace_ns = growth_scale(max_u64(growth->pace_ns, min_u64(idle_ns, longest_ns)),
				       level_kib, level_kib + growth->step_bytes / KIB + 1);
	growth->gained_bytes = faded_bytes + gain_bytes;
	growth->step_bytes = 0;
	growth->grew_ns = now_ns;
}

/*
 * `is_timely`: the change happened about now. Otherwise it is the unseen tail of an earlier
 * climb. Memory that was held a moment ago counts for little, which spares jobs that churn.
 */
static inline void growth_update(struct growth *growth, __u64 level_bytes, __u64 now_ns,
				 bool is_timely)
{
	__u64 elapsed_ns = minus_u64(now_ns, growth->measured_ns);
	__u64 before = growth->level_bytes;
	__u64 peak = before + growth_decay(minus_u64(growth->peak_bytes, before), elapsed_ns);
	__u64 fresh_bytes = minus_u64(level_bytes, peak);
	__u64 gain_bytes = fresh_bytes + (minus_u64(level_bytes, before) - fresh_bytes) / 8;

	growth->gained_bytes = minus_u64(growth_decay(growth->gained_bytes, elapsed_ns),
					 minus_u64(before, level_bytes));
	if (is_timely && gain_bytes)
		growth_step(growth, gain_bytes, now_ns);
	else
		growth->gained_bytes += gain_bytes;
	growth->level_bytes = level_bytes;
	growth->peak_bytes = max_u64(peak, level_bytes);
	growth->measured_ns = now_ns;
}
