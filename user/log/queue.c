// SPDX-License-Identifier: BSD-2-Clause
#include "log/queue.h"

#include "recorder/wrap.h"

typedef uint32_t length_prefix;

size_t queue_room(const struct queue *queue)
{
	size_t used_bytes = queue->pushed_bytes - queue->done_bytes;

	return minus_u64(queue->capacity - used_bytes, sizeof(length_prefix));
}

bool queue_push(struct queue *queue, const void *message, size_t length, size_t spare_bytes)
{
	length_prefix prefix = (length_prefix)length;
	size_t at = queue->pushed_bytes;

	if (!length || length + spare_bytes > queue_room(queue))
		return false;
	wrap_write(queue->bytes, queue->capacity, at, &prefix, sizeof(prefix));
	wrap_write(queue->bytes, queue->capacity, at + sizeof(prefix), message, length);
	queue->pushed_bytes = at + sizeof(prefix) + length;
	bell_ring(&queue->bell);
	return true;
}

bool queue_is_empty(const struct queue *queue)
{
	return queue->pushed_bytes == queue->done_bytes;
}

static size_t oldest_length(const struct queue *queue)
{
	length_prefix prefix;

	wrap_read(queue->bytes, queue->capacity, queue->done_bytes, &prefix, sizeof(prefix));
	return prefix;
}

size_t queue_peek(const struct queue *queue, void *message)
{
	size_t length = queue_is_empty(queue) ? 0 : oldest_length(queue);

	wrap_read(queue->bytes, queue->capacity, queue->done_bytes + sizeof(length_prefix), message,
		  length);
	return length;
}

void queue_done(struct queue *queue)
{
	queue->done_bytes += sizeof(length_prefix) + oldest_length(queue);
}
