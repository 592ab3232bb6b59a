// SPDX-License-Identifier: BSD-2-Clause
#include "log/queue.h"

#include <sys/mman.h>

#include "recorder/wrap.h"

typedef uint32_t length_prefix;

struct queue *queue_map(size_t size_bytes, int fd)
{
	int flags = MAP_POPULATE | (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED);
	struct queue *queue = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, flags, fd, 0);

	if (queue == MAP_FAILED)
		return NULL;
	queue->capacity = size_bytes - sizeof(*queue);
	return queue;
}

size_t queue_room(const struct queue *queue)
{
	uint64_t used_bytes = queue->pushed_bytes - queue->done_bytes;

	return minus_u64(queue->capacity - used_bytes, sizeof(length_prefix));
}

bool queue_push(struct queue *queue, const void *message, size_t length)
{
	length_prefix prefix = (length_prefix)length;
	uint64_t at = queue->pushed_bytes;

	if (!length || length > queue_room(queue))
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
