// SPDX-License-Identifier: BSD-2-Clause
#include "log/history.h"

#include <string.h>

#include "recorder/lane.h"
#include "recorder/payload.h"
#include "schema/names.h"
#include "schema/objects.h"

struct search {
	const struct history_request *request;
	struct oomward_position position;
	struct frame frame;
	struct oomward_record record;
	char payload[sizeof(struct oomward_sample) + CGROUP_PATH_BYTES];
};

static bool find_sample(struct search *search)
{
	const struct history_request *request = search->request;
	struct frame *frame = &search->frame;

	while (lane_peek(&search->position, frame, search->payload, sizeof(search->payload)) > 0) {
		lane_step(&search->position, frame);
		if (frame->kind == OOMWARD_SAMPLE && frame->mono_ns > request->from_ns &&
		    frame->mono_ns <= request->until_ns &&
		    frame->payload_bytes <= sizeof(search->payload) &&
		    payload_decode(frame, search->payload, &search->record) > 0 &&
		    !strcmp(search->record.sample.path, request->path))
			return true;
	}
	return false;
}

static void add_sample(struct text *line, const struct oomward_record *record)
{
	const struct oomward_sample *sample = &record->sample;

	json_begin_object(line, NULL);
	json_add_unsigned(line, "mono_ns", record->mono_ns);
	json_add_unsigned(line, "unreclaimable_bytes", sample->domain.unreclaimable_bytes);
	json_begin_array(line, "jobs");
	for (size_t i = 0; i < sample->domain.job_count; i++) {
		json_begin_object(line, NULL);
		json_add_unsigned(line, "pid", sample->jobs[i].pid);
		json_add_string(line, "comm", sample->jobs[i].comm);
		json_add_unsigned(line, "freed_bytes", sample->jobs[i].freed_bytes);
		json_end_object(line);
	}
	json_end_array(line);
	json_end_object(line);
}

/* Spreads `wanted` of the `found` samples evenly, from the first to the last. */
static void add_samples(struct text *line, struct search *search, uint64_t found, uint64_t wanted,
			uint64_t last_sequence)
{
	uint64_t added = 0;

	json_begin_array(line, "samples");
	for (uint64_t index = 0; find_sample(search); index++) {
		bool is_last = search->frame.sequence >= last_sequence;

		if (is_last || index * (wanted - 1) >= added * (found - 1)) {
			add_sample(line, &search->record);
			added++;
		}
		if (is_last)
			break;
	}
	json_end_array(line);
}

bool history_format(struct text *line, const struct recording_header *header,
		    const struct history_request *request, const char *origin)
{
	struct search search = { .request = request };
	uint64_t found = 0, last_sequence = 0;

	search.position = lane_oldest(header, OOMWARD_LANE_SAMPLES);
	for (; find_sample(&search); found++)
		last_sequence = search.frame.sequence;
	for (uint64_t wanted = HISTORY_SAMPLES; found && wanted >= 2; wanted = wanted * 3 / 4) {
		*line = text_in(line->chars, line->capacity);
		json_begin_record(line, "history", request->until_ns, real_ns_at(request->until_ns),
				  origin);
		json_add_unsigned(line, "incident", request->incident);
		json_add_string(line, "domain", request->path);
		json_add_unsigned(line, "limit_bytes", request->limit_bytes);
		search.position = lane_oldest(header, OOMWARD_LANE_SAMPLES);
		add_samples(line, &search, found, wanted, last_sequence);
		json_end_record(line);
		if (!line->overflowed)
			return true;
	}
	return false;
}
