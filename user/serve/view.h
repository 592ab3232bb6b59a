/* SPDX-License-Identifier: BSD-2-Clause */
/* The node at the moment of a request, and the two ways of writing it out. */
#pragma once

#include <stdio.h>

#include "host/host.h"
#include "live/follower.h"

struct view {
	const struct follower *follower;
	struct host_domain *domains; /* the machine, then the fullest cgroups */
	size_t shown_count;
	size_t domain_count;
};

/* Shows at most `max_cgroups` besides the machine. The caller frees `domains`. */
int view_take(struct view *view, const struct follower *follower, const struct host *host,
	      size_t max_cgroups);

/* The Prometheus text format. */
void view_write_metrics(const struct view *view, FILE *out);

/* What the live page polls. */
void view_write_page_data(const struct view *view, FILE *out);
