/* SPDX-License-Identifier: BSD-2-Clause */
/* Arrays that grow. A zeroed one is empty; free() its items. */
#pragma once

#include <stdlib.h>

#include "base/base.h"

#define ARRAY(type)                                                                                \
	struct {                                                                                   \
		__typeof__(type) *items;                                                           \
		size_t count;                                                                      \
		size_t capacity;                                                                   \
	}

#define ARRAY_ADD(array, ...)                                                                      \
	do {                                                                                       \
		if ((array).count == (array).capacity)                                             \
			(array).items = array_grow((array).items, &(array).capacity,               \
						   sizeof(__typeof__(*(array).items)));            \
		(array).items[(array).count] = (__VA_ARGS__);                                      \
		(array).count++;                                                                   \
	} while (0)

#define ARRAY_SORT(array, compare)                                                                 \
	do {                                                                                       \
		if ((array).count)                                                                 \
			qsort((array).items, (array).count, sizeof(__typeof__(*(array).items)),    \
			      compare);                                                            \
	} while (0)

/* Sorts, and keeps one of each run of equal items. */
#define ARRAY_SORT_UNIQUE(array, compare)                                                          \
	((array).count = array_sort_unique((array).items, (array).count,                           \
					   sizeof(__typeof__(*(array).items)), compare))

/* For comparison functions: ORDER(a->x, b->x) ?: ORDER(a->y, b->y). */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef int array_compare(const void *, const void *);

/* None of these returns when memory has run out. */
_Noreturn void memory_exhausted(void);
void *memory_zeroed(size_t count, size_t item_bytes);
void *array_grow(void *items, size_t *capacity, size_t item_bytes);

size_t array_sort_unique(void *items, size_t count, size_t item_bytes, array_compare *compare);

/* How many of the sorted items are not greater than `key`. */
size_t array_count_up_to(const void *key, const void *items, size_t count, size_t item_bytes,
			 array_compare *compare);
