/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads a BPF ring buffer. libbpf's reader would bring malloc() and libelf into the agent. */
#pragma once

#include "snapshot/kernel.h"

struct ring {
	int fd;
	size_t bytes;
	_Atomic unsigned long *consumed;
	const _Atomic unsigned long *produced;
	const char *data;
};

int ring_open(struct ring *ring, const char *pin_path, enum pin pin, size_t bytes);

/* Returns false if no whole message waits. */
bool ring_take(struct ring *ring, struct message *message);
