/* SPDX-License-Identifier: BSD-2-Clause */
/* Copies into and out of a circular buffer, at a position that counts every byte ever written. */
#pragma once

#include <string.h>

#include "base/base.h"

static inline void wrap_write(char *ring, size_t capacity, uint64_t position, const void *from,
			      size_t length)
{
	size_t offset = position % capacity;
	size_t first = min_u64(length, capacity - offset);

	memcpy(ring + offset, from, first);
	memcpy(ring, (const char *)from + first, length - first);
}

static inline void wrap_read(const char *ring, size_t capacity, uint64_t position, void *to,
			     size_t length)
{
	size_t offset = position % capacity;
	size_t first = min_u64(length, capacity - offset);

	memcpy(to, ring + offset, first);
	memcpy((char *)to + first, ring, length - first);
}
