/* SPDX-License-Identifier: BSD-2-Clause */
/* Where the server listens, and the names by which a request may call it. */
#pragma once

#include <netinet/in.h>

#include "base/text.h"

#define SERVE_DEFAULT_PORT "9477"

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

/* "9477" or "localhost" (loopback), ":9477" (every address), "10.0.0.1", "[::1]:9477". */
int address_parse(const char *typed, union address *address, struct text *problem);

/* Returns a listening socket or -errno. A port of 0 becomes the one that was chosen. */
int address_listen(union address *address);

bool address_is_loopback(const union address *address);
void address_add(struct text *text, const union address *address);

/*
 * Whether a Host header is an IP address, localhost, or matches one of the NULL-ended `patterns`.
 * Any other name may be one that a web site has pointed here, to read the answers as its own.
 */
bool address_host_is_allowed(const char *header, const char *const *patterns);
