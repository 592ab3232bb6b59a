// SPDX-License-Identifier: BSD-2-Clause
#include "report/array.h"

#include <stdio.h>
#include <string.h>

void memory_exhausted(void)
{
	fputs("oomward: out of memory; report on fewer logs at a time\n", stderr);
	exit(EXIT_FAILURE);
}

void *memory_zeroed(size_t count, size_t item_bytes)
{
	void *memory = calloc(count ?: 1, item_bytes);

	if (!memory)
		memory_exhausted();
	return memory;
}

void *array_grow(void *items, size_t *capacity, size_t item_bytes)
{
	*capacity = *capacity ? 2 * *capacity : 16;
	items = reallocarray(items, *capacity, item_bytes);
	if (!items)
		memory_exhausted();
	return items;
}

size_t array_sort_unique(void *items, size_t count, size_t item_bytes, array_compare *compare)
{
	char *bytes = items;
	size_t kept = 1;

	if (!count)
		return 0;
	qsort(items, count, item_bytes, compare);
	for (size_t i = 1; i < count; i++)
		if (compare(bytes + (kept - 1) * item_bytes, bytes + i * item_bytes))
			memmove(bytes + kept++ * item_bytes, bytes + i * item_bytes, item_bytes);
	return kept;
}

size_t array_count_up_to(const void *key, const void *items, size_t count, size_t item_bytes,
			 array_compare *compare)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (compare((const char *)items + middle * item_bytes, key) <= 0)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}
