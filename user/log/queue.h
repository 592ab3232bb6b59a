/* SPDX-License-Identifier: BSD-2-Clause */
/* Messages from the decision thread to one thread or process that is allowed to block. */
#pragma once

#include "base/thread.h"

struct queue {
	size_t capacity;
	_Atomic uint64_t pushed_bytes;
	_Atomic uint64_t done_bytes;
	struct bell bell; /* rung by each push; heard only within the process */
	char bytes[];
};

/* Maps a queue that takes `size_bytes` in all, shared through `fd` unless that is -1; or NULL. */
struct queue *queue_map(size_t size_bytes, int fd);

/* Never waits: returns false unless the message fits. */
bool queue_push(struct queue *queue, const void *message, size_t length);

/* The length of the longest message that would fit now. */
size_t queue_room(const struct queue *queue);

/* Copies the oldest message, which must fit, and returns its length; 0 if there is none. */
size_t queue_peek(const struct queue *queue, void *message);

/* Frees the oldest message once it has been dealt with. */
void queue_done(struct queue *queue);

bool queue_is_empty(const struct queue *queue);
