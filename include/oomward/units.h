/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Units and arithmetic shared by the BPF programs and user space. */
#pragma once

#define KIB 1024ULL
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

#define MICROSECOND_NS 1000ULL
#define MILLISECOND_NS (1000 * MICROSECOND_NS)
#define SECOND_NS (1000 * MILLISECOND_NS)

static inline unsigned long long min_u64(unsigned long long a, unsigned long long b)
{
	return a < b ? a : b;
}

static inline unsigned long long max_u64(unsigned long long a, unsigned long long b)
{
	return a > b ? a : b;
}

/* a - b, stopping at zero: counters and clocks read on different CPUs can cross. */
static inline unsigned long long minus_u64(unsigned long long a, unsigned long long b)
{
	return a > b ? a - b : 0;
}

/* a + b, stopping at the largest value. */
static inline unsigned long long plus_u64(unsigned long long a, unsigned long long b)
{
	return a + b < a ? ~0ULL : a + b;
}
