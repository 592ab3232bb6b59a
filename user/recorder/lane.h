/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * One ring of frames with one writer. The writer moves the tail before it overwrites and the head
 * after, so it may die at any instruction. A reader copies first and then checks the tail.
 */
#pragma once

#include <sys/uio.h>

#include "recorder/layout.h"

/* `frame` gives the kind and the times. Returns false for a payload that the lane cannot hold. */
bool lane_append(struct recording_header *header, enum oomward_lane lane, struct frame frame,
		 const struct iovec *parts, size_t part_count);

struct oomward_position lane_oldest(const struct recording_header *header, enum oomward_lane lane);

/*
 * Copies the frame at `position`, or the oldest if that is gone, and at most `room` bytes of its
 * payload. Returns 1; 0 at the head; or -EBADMSG, having moved to the head.
 */
int lane_peek(struct oomward_position *position, struct frame *frame, void *payload, size_t room);

/* Moves past the frame that was just seen. Returns how many frames before it were missed. */
uint64_t lane_step(struct oomward_position *position, const struct frame *frame);

/* Moves to the head; -EBADMSG if there was damage on the way. */
int lane_skip(struct oomward_position *position);
