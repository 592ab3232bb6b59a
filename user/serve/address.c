// SPDX-License-Identifier: BSD-2-Clause
#include "serve/address.h"

#include <arpa/inet.h>
#include <fnmatch.h>
#include <string.h>

#include "config/problem.h"
#include "config/quantity.h"

#define NAME_BYTES 256

/* HOST, HOST:PORT, [HOST] or [HOST]:PORT. `port` is left alone if there is none. */
static bool split(const char *string, char host[NAME_BYTES], uint32_t *port)
{
	bool has_brackets = *string == '[';
	size_t length = strcspn(string += has_brackets, has_brackets ? "]" : ":");
	const char *rest = string + length;

	if (length >= NAME_BYTES || (has_brackets && *rest++ != ']'))
		return false;
	memcpy(host, string, length);
	host[length] = '\0';
	return !*rest || (*rest == ':' && quantity_parse_count(rest + 1, UINT16_MAX, port));
}

static bool parse_literal(const char *host, uint32_t port, union address *address)
{
	*address = (union address){ .v6 = { .sin6_family = AF_INET6,
					    .sin6_port = htons((uint16_t)port) } };
	if (inet_pton(AF_INET6, host, &address->v6.sin6_addr) == 1)
		return true;
	address->v4 =
		(struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons((uint16_t)port) };
	return inet_pton(AF_INET, host, &address->v4.sin_addr) == 1;
}

int address_parse(const char *typed, union address *address, struct text *problem)
{
	char host[NAME_BYTES] = "localhost";
	uint32_t port;

	quantity_parse_count(SERVE_DEFAULT_PORT, UINT16_MAX, &port);
	if (*typed &&
	    (quantity_parse_count(typed, UINT16_MAX, &port) || split(typed, host, &port))) {
		const char *literal = strcasecmp(host, "localhost") ? host : "127.0.0.1";

		if (parse_literal(*host ? literal : "0.0.0.0", port, address))
			return 0;
	}
	return REFUSE(problem, "%s is not PORT, :PORT, IPV4[:PORT] or [IPV6][:PORT]",
		      QUOTED(typed));
}

int address_listen(union address *address)
{
	int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	socklen_t bytes = sizeof(*address);
	int yes = 1, error;

	if (fd < 0)
		return -errno;
	if (!setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes)) &&
	    !bind(fd, &address->any, bytes) && !listen(fd, SOMAXCONN) &&
	    !getsockname(fd, &address->any, &bytes))
		return fd;
	error = -errno;
	close(fd);
	return error;
}

bool address_is_loopback(const union address *address)
{
	if (address->any.sa_family == AF_INET6)
		return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
	return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

void address_add(struct text *text, const union address *address)
{
	char host[INET6_ADDRSTRLEN];

	if (address->any.sa_family == AF_INET6)
		text_addf(text, "[%s]:%u",
			  inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof(host)),
			  ntohs(address->v6.sin6_port));
	else
		text_addf(text, "%s:%u",
			  inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof(host)),
			  ntohs(address->v4.sin_port));
}

bool address_host_is_allowed(const char *header, const char *const *patterns)
{
	union address literal;
	char host[NAME_BYTES];
	uint32_t port;

	if (!split(header, host, &port) || !*host)
		return false;
	if (host[strlen(host) - 1] == '.')
		host[strlen(host) - 1] = '\0';
	for (; *patterns; patterns++)
		if (!fnmatch(*patterns, host, FNM_CASEFOLD))
			return true;
	return !strcasecmp(host, "localhost") || parse_literal(host, 0, &literal);
}
