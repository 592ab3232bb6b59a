/* SPDX-License-Identifier: BSD-2-Clause */
/* Messages from the decision thread to one thread that is allowed to block. */
#pragma once

#include "base/thread.h"

struct queue {
	char *bytes;
	size_t capacity; /* a power of two */
	_Atomic size_t pushed_bytes;
	_Atomic size_t done_bytes;
	struct bell bell;
};

#define QUEUE_IN(array)                                                                            \
	{                                                                                          \
		.bytes = (array), .capacity = sizeof(array)                                        \
	}

/* Never waits: returns false unless the message fits with `spare_bytes` left over. */
bool queue_push(struct queue *queue, const void *message, size_t length, size_t spare_bytes);

/* The length of the longest message that would fit now. */
size_t queue_room(const struct queue *queue);

/* Copies the oldest message, which must fit, and returns its length; 0 if there is none. */
size_t queue_peek(const struct queue *queue, void *message);

/* Frees the oldest message once it has been dealt with. */
void queue_done(struct queue *queue);

bool queue_is_empty(const struct queue *queue);
