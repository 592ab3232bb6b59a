// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "recorder/lane.h"
#include "recorder/payload.h"

/* On failure the cursor stays with the file that it had. */
static int attach(struct oomward_cursor *cursor)
{
	int fd = open(cursor->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct recording_header *header;
	size_t file_bytes;
	int error;

	if (fd < 0)
		return -errno;
	error = recording_map(fd, PROT_READ, &header, &file_bytes);
	if (error) {
		close(fd);
		return error;
	}
	oomward_cursor_close(cursor);
	cursor->fd = fd;
	cursor->map = header;
	cursor->map_bytes = file_bytes;
	for (enum oomward_lane lane = 0; lane < OOMWARD_LANES; lane++)
		cursor->positions[lane] = lane_oldest(header, lane);
	return 0;
}

int oomward_cursor_open(struct oomward_cursor *cursor, const char *path, unsigned int lanes)
{
	cursor->map = NULL;
	cursor->lanes = lanes;
	if (!memccpy(cursor->path, path ? path : OOMWARD_RECORDER_PATH, '\0', sizeof(cursor->path)))
		return -ENAMETOOLONG;
	return attach(cursor);
}

void oomward_cursor_close(struct oomward_cursor *cursor)
{
	if (!cursor->map)
		return;
	munmap((void *)cursor->map, cursor->map_bytes);
	close(cursor->fd);
	cursor->map = NULL;
}

void oomward_cursor_skip(struct oomward_cursor *cursor)
{
	for (enum oomward_lane lane = 0; lane < OOMWARD_LANES; lane++)
		lane_skip(&cursor->positions[lane]);
}

static int find_earliest(struct oomward_cursor *cursor, enum oomward_lane *earliest)
{
	uint64_t earliest_ns = 0;
	bool has_any = false;

	for (enum oomward_lane lane = 0; lane < OOMWARD_LANES; lane++) {
		struct frame frame;
		int found;

		if (!(cursor->lanes & 1U << lane))
			continue;
		found = lane_peek(&cursor->positions[lane], &frame, NULL, 0);
		if (found < 0)
			return found;
		if (found && (!has_any || frame.mono_ns < earliest_ns)) {
			has_any = true;
			earliest_ns = frame.mono_ns;
			*earliest = lane;
		}
	}
	return has_any;
}

static int read_next(struct oomward_cursor *cursor, struct oomward_record *record)
{
	int found;

	while ((found = find_earliest(cursor, &record->lane)) > 0) {
		struct oomward_position *position = &cursor->positions[record->lane];
		struct frame frame;

		found = lane_peek(position, &frame, cursor->payload, sizeof(cursor->payload));
		if (found <= 0)
			break;
		record->missed = lane_step(position, &frame);
		found = payload_decode(&frame, cursor->payload, record);
		if (found)
			break;
		/* What was missed before a frame of an unknown kind is told with the next one. */
		position->sequence -= record->missed;
	}
	return found;
}

int oomward_cursor_next(struct oomward_cursor *cursor, struct oomward_record *record)
{
	int found = read_next(cursor, record);

	if (found || recording_is_at(cursor->fd, cursor->path) || attach(cursor))
		return found;
	return read_next(cursor, record);
}

void oomward_cursor_status(const struct oomward_cursor *cursor, struct oomward_status *status)
{
	const struct recording_header *header = cursor->map;
	const char *totals = (const char *)&header->totals;
	struct oomward_agent *agent = &status->agent;

	status->is_running = recording_is_locked(cursor->fd, AGENT_LOCK_BYTE);
	*agent = header->agent;
	agent->boot_id[sizeof(agent->boot_id) - 1] = '\0';
	agent->node[sizeof(agent->node) - 1] = '\0';
	agent->site[sizeof(agent->site) - 1] = '\0';
	for (size_t at = 0; at < sizeof(status->totals); at += sizeof(uint64_t)) {
		uint64_t value = __atomic_load_n((const uint64_t *)(totals + at), __ATOMIC_RELAXED);

		memcpy((char *)&status->totals + at, &value, sizeof(value));
	}
}

const char *oomward_strerror(int error)
{
	switch (-error) {
	case ENOENT:
		return "there is no recording; has `oomward run` been started?";
	case EACCES:
		return "permission denied; root and the group oomward can read it";
	case EBADMSG:
		return "it is damaged, cut short, or not a recording";
	case EPROTONOSUPPORT:
		return "it is not a version 1 recording; a later oomward reads it";
	case EFBIG:
		return "it is larger than 1 GiB, the most that a recording can be";
	default:
		return strerror(-error);
	}
}
