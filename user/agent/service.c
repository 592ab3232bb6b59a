// SPDX-License-Identifier: BSD-2-Clause
#include "agent/service.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

static struct sockaddr_un address = { .sun_family = AF_UNIX };
static socklen_t address_bytes;
static int socket_fd = -1;
static uint64_t ping_every_ns, next_ping_ns = NEVER_NS;

void service_open(void)
{
	const char *path = getenv("NOTIFY_SOCKET"), *watchdog_us = getenv("WATCHDOG_USEC");
	size_t length = path ? strlen(path) : 0;

	if (!length || length > sizeof(address.sun_path))
		return;
	memcpy(address.sun_path, path, length);
	if (*path == '@')
		address.sun_path[0] = '\0';
	address_bytes = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
	socket_fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	ping_every_ns = watchdog_us ? strtoull(watchdog_us, NULL, 10) * MICROSECOND_NS / 3 : 0;
	if (ping_every_ns)
		next_ping_ns = clock_mono_ns() + ping_every_ns;
}

void service_notify(const char *state)
{
	if (socket_fd >= 0)
		sendto(socket_fd, state, strlen(state), MSG_NOSIGNAL, (struct sockaddr *)&address,
		       address_bytes);
}

uint64_t service_next_ping_ns(void)
{
	return next_ping_ns;
}

void service_ping(void)
{
	service_notify("WATCHDOG=1");
	next_ping_ns = clock_mono_ns() + ping_every_ns;
}
