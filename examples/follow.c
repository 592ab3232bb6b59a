// SPDX-License-Identifier: BSD-2-Clause
/*
 * Follows the flight recorder: prints the agent's news, and each domain that is over 90% full.
 * It ends when the agent does.
 *
 *	cc follow.c -loomward -o follow && ./follow [RECORDING]
 */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include <oomward/recorder.h>

static void show(const struct oomward_record *record)
{
	const struct oomward_domain *domain = &record->sample.domain;

	if (record->missed)
		printf("missed %" PRIu64 " records\n", record->missed);
	if (record->kind == OOMWARD_EVENT)
		printf("%s: %s\n", record->event.name, record->event.summary);
	/* Users choose paths, so escape sample.path before you print it on a terminal. */
	if (record->kind == OOMWARD_SAMPLE &&
	    domain->unreclaimable_bytes > domain->limit_bytes / 10 * 9)
		printf("domain %" PRIu64 " holds %" PRIu64 " of %" PRIu64 " MiB\n", domain->id,
		       domain->unreclaimable_bytes >> 20, domain->limit_bytes >> 20);
}

int main(int argc, char **argv)
{
	struct oomward_cursor cursor;
	struct oomward_status status;
	struct oomward_record record;
	int result = oomward_cursor_open(&cursor, argc > 1 ? argv[1] : NULL, OOMWARD_ALL_LANES);

	while (result == 0) {
		oomward_cursor_status(&cursor, &status);
		while ((result = oomward_cursor_next(&cursor, &record)) > 0)
			show(&record);
		if (!status.is_running)
			break;
		fflush(stdout);
		usleep(50 * 1000);
	}
	if (result < 0)
		fprintf(stderr, "cannot read the recording: %s\n", oomward_strerror(result));
	oomward_cursor_close(&cursor);
	return result < 0;
}
