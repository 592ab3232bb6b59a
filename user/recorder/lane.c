// SPDX-License-Identifier: BSD-2-Clause
#include "recorder/lane.h"

#include <errno.h>
#include <stdatomic.h>

#include "recorder/wrap.h"

static uint64_t frame_bytes(const struct frame *frame)
{
	return sizeof(*frame) + (uint64_t)frame->payload_bytes;
}

/* A damaged lane is emptied rather than walked. */
static void make_room(struct lane_state *state, const char *bytes, uint64_t needed_bytes)
{
	uint64_t head = state->head;
	uint64_t used_bytes = head - state->tail;
	struct frame oldest;

	if (used_bytes > min_u64(state->capacity, head))
		used_bytes = 0;
	while (used_bytes + needed_bytes > state->capacity) {
		wrap_read(bytes, state->capacity, head - used_bytes, &oldest, sizeof(oldest));
		used_bytes = minus_u64(used_bytes, frame_bytes(&oldest));
	}
	state->tail = head - used_bytes;
	atomic_thread_fence(memory_order_release);
}

bool lane_append(struct recording_header *header, enum oomward_lane lane, struct frame frame,
		 const struct iovec *parts, size_t part_count)
{
	struct lane_state *state = &header->lanes[lane];
	char *bytes = (char *)header + state->file_offset;
	uint64_t head = state->head;
	size_t payload_bytes = 0;

	for (size_t i = 0; i < part_count; i++)
		payload_bytes += parts[i].iov_len;
	if (payload_bytes > min_u64(OOMWARD_PAYLOAD_BYTES, state->capacity - sizeof(frame)))
		return false;
	frame.payload_bytes = (uint32_t)payload_bytes;
	frame.sequence = state->next_sequence++;
	make_room(state, bytes, frame_bytes(&frame));
	wrap_write(bytes, state->capacity, head, &frame, sizeof(frame));
	head += sizeof(frame);
	for (size_t i = 0; i < part_count; i++) {
		wrap_write(bytes, state->capacity, head, parts[i].iov_base, parts[i].iov_len);
		head += parts[i].iov_len;
	}
	state->head = head;
	return true;
}

struct oomward_position lane_oldest(const struct recording_header *header, enum oomward_lane lane)
{
	const struct lane_state *state = &header->lanes[lane];
	struct oomward_position position = {
		.state = state,
		.bytes = (const char *)header + state->file_offset,
		.capacity = state->capacity,
	};
	struct oomward_position probe = position;
	struct frame frame;

	if (lane_peek(&probe, &frame, NULL, 0) <= 0)
		return position;
	probe.sequence = frame.sequence;
	return probe;
}

int lane_peek(struct oomward_position *position, struct frame *frame, void *payload, size_t room)
{
	const struct lane_state *state = position->state;
	uint64_t head, ahead_bytes;
	bool is_whole;

	do {
		head = state->head;
		position->offset = max_u64(position->offset, state->tail);
		if (position->offset >= head)
			return 0;
		ahead_bytes = head - position->offset;
		wrap_read(position->bytes, position->capacity, position->offset, frame,
			  sizeof(*frame));
		is_whole = ahead_bytes <= position->capacity && frame_bytes(frame) <= ahead_bytes &&
			   frame->payload_bytes <= OOMWARD_PAYLOAD_BYTES;
		if (is_whole && room)
			wrap_read(position->bytes, position->capacity,
				  position->offset + sizeof(*frame), payload,
				  min_u64(room, frame->payload_bytes));
		atomic_thread_fence(memory_order_acquire);
	} while (state->tail > position->offset);
	if (is_whole)
		return 1;
	position->offset = head;
	return -EBADMSG;
}

uint64_t lane_step(struct oomward_position *position, const struct frame *frame)
{
	uint64_t missed = minus_u64(frame->sequence, position->sequence);

	position->offset += frame_bytes(frame);
	position->sequence = frame->sequence + 1;
	return missed;
}

int lane_skip(struct oomward_position *position)
{
	struct frame frame;
	int found;

	while ((found = lane_peek(position, &frame, NULL, 0)) > 0)
		lane_step(position, &frame);
	return found;
}
