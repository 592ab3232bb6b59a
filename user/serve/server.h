/* SPDX-License-Identifier: BSD-2-Clause */
/* HTTP, on one thread. No request changes anything, and none names a file. */
#pragma once

#include "host/host.h"
#include "live/follower.h"

struct server {
	const struct host *host;
	struct follower *follower;
	const char *const *host_patterns; /* for address_host_is_allowed() */
	uint32_t max_cgroups;
	bool has_page;
	struct MHD_Daemon *daemon;
};

/* Takes over the listening socket. */
int server_start(struct server *server, int listener);

/* Answers what arrives within `timeout_ms`, and catches up with the recorder. */
int server_run_once(struct server *server, int timeout_ms);

void server_stop(struct server *server);
