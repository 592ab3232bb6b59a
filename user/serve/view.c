// SPDX-License-Identifier: BSD-2-Clause
#include "serve/view.h"

#include <stdlib.h>
#include <string.h>

static double fullness(const struct host_domain *domain)
{
	return (double)domain->unreclaimable_bytes / (double)max_u64(domain->limit_bytes, 1);
}

static int compare_fullness(const void *left, const void *right)
{
	const struct host_domain *a = left, *b = right;

	if (fullness(a) != fullness(b))
		return fullness(a) > fullness(b) ? -1 : 1;
	return strcmp(a->path, b->path);
}

int view_take(struct view *view, const struct follower *follower, const struct host *host,
	      size_t max_cgroups)
{
	int count = host_list_domains(host, &view->domains);

	if (count < 0)
		return count;
	view->follower = follower;
	view->domain_count = (size_t)count;
	view->shown_count = min_u64(view->domain_count, max_cgroups + 1);
	qsort(view->domains + 1, view->domain_count - 1, sizeof(*view->domains), compare_fullness);
	return 0;
}
