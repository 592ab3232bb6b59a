// SPDX-License-Identifier: BSD-2-Clause
#include "agent/ring.h"

#include <errno.h>
#include <linux/bpf.h>
#include <string.h>
#include <sys/mman.h>

int ring_open(struct ring *ring, const char *pin_path, enum pin pin, size_t bytes)
{
	size_t page_bytes = (size_t)getpagesize();
	int fd = kernel_open_pin(pin_path, pin);
	void *consumer, *producer;

	if (fd < 0)
		return fd;
	consumer = mmap(NULL, page_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	/* The kernel offers the data twice over, to spare readers the wrap; once is half the size.
	 */
	producer = mmap(NULL, page_bytes + bytes, PROT_READ, MAP_SHARED, fd, (off_t)page_bytes);
	if (consumer == MAP_FAILED || producer == MAP_FAILED)
		return -errno;
	*ring = (struct ring){ fd, bytes, consumer, producer, (char *)producer + page_bytes };
	return 0;
}

bool ring_take(struct ring *ring, struct message *message)
{
	unsigned long at = *ring->consumed;
	size_t start = (at + BPF_RINGBUF_HDR_SZ) % ring->bytes, length, before_wrap;
	uint32_t header;

	if (at == *ring->produced)
		return false;
	header = *(const _Atomic uint32_t *)(const void *)(ring->data + at % ring->bytes);
	if (header & BPF_RINGBUF_BUSY_BIT)
		return false;
	length = min_u64(header, sizeof(*message));
	before_wrap = min_u64(length, ring->bytes - start);
	memset(message, 0, sizeof(*message));
	memcpy(message, ring->data + start, before_wrap);
	memcpy((char *)message + before_wrap, ring->data, length - before_wrap);
	*ring->consumed = at + BPF_RINGBUF_HDR_SZ + (header + 7UL) / 8 * 8;
	return true;
}
