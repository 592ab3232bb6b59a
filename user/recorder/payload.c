// SPDX-License-Identifier: BSD-2-Clause
#include "recorder/payload.h"

#include <errno.h>
#include <string.h>

struct unread {
	const char *bytes;
	size_t length;
};

static bool take_bytes(struct unread *unread, void *to, size_t length)
{
	if (length > unread->length)
		return false;
	memcpy(to, unread->bytes, length);
	unread->bytes += length;
	unread->length -= length;
	return true;
}

static bool take_string(struct unread *unread, const char **string)
{
	size_t length = strnlen(unread->bytes, unread->length);

	if (length == unread->length)
		return false;
	*string = unread->bytes;
	unread->bytes += length + 1;
	unread->length -= length + 1;
	return true;
}

/* Callers print these as they are, and a recording may have come from anywhere. */
static bool take_line(struct unread *unread, const char **line)
{
	if (!take_string(unread, line))
		return false;
	for (const unsigned char *byte = (const unsigned char *)*line; *byte; byte++)
		if (*byte < 0x20 || *byte == 0x7f || (*byte == 0xc2 && byte[1] < 0xa0))
			return false;
	return true;
}

static bool take_event(struct unread *unread, struct oomward_event *event)
{
	return take_line(unread, &event->name) && take_line(unread, &event->summary) &&
	       take_line(unread, &event->json);
}

static bool take_sample(struct unread *unread, struct oomward_sample *sample)
{
	if (!take_bytes(unread, &sample->domain, sizeof(sample->domain)) ||
	    sample->domain.job_count > OOMWARD_SAMPLE_JOBS)
		return false;
	for (struct oomward_job *job = sample->jobs; job < sample->jobs + sample->domain.job_count;
	     job++) {
		if (!take_bytes(unread, job, sizeof(*job)))
			return false;
		job->comm[sizeof(job->comm) - 1] = '\0';
	}
	return take_string(unread, &sample->path);
}

int payload_decode(const struct frame *frame, const char *payload, struct oomward_record *record)
{
	struct unread unread = { payload, frame->payload_bytes };
	bool is_whole;

	switch (frame->kind) {
	case OOMWARD_EVENT:
		is_whole = take_event(&unread, &record->event);
		break;
	case OOMWARD_SAMPLE:
		is_whole = take_sample(&unread, &record->sample);
		break;
	case OOMWARD_HOLD:
		is_whole = take_bytes(&unread, &record->hold, sizeof(record->hold));
		break;
	case OOMWARD_MARK:
		is_whole = take_string(&unread, &record->mark);
		break;
	default:
		return 0;
	}
	record->kind = (enum oomward_kind)frame->kind;
	record->mono_ns = frame->mono_ns;
	record->real_ns = frame->real_ns;
	return is_whole ? 1 : -EBADMSG;
}
