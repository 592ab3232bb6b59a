// SPDX-License-Identifier: BSD-2-Clause
#include "report/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "report/array.h"

#define CHUNK_BYTES (128 * KIB)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct reader {
	int fd;
	gzFile file; /* NULL for /dev/kmsg, whose end is an error that zlib would not survive */
	char *buffer;
	size_t used;
	char line_end;
	size_t skipped_bytes; /* of the current line, once it is too long */
	uint64_t number;
	int (*take)(void *context, const struct line *line);
	void *context;
};

static const char *unreadable_format(const char *bytes, size_t length)
{
	static const struct {
		const char *magic;
		const char *advice;
	} formats[] = {
		{ "\x28\xb5\x2f\xfd", "compressed with zstd; pipe it through zstdcat" },
		{ "\xfd\x37zXZ", "compressed with xz; pipe it through xzcat" },
		{ "BZh9", "compressed with bzip2; pipe it through bzcat" },
		{ "PK\x03\x04", "a zip archive; unpack it first" },
		{ "LPKSHHRH", "a binary journal; pipe it through journalctl -o json --file" },
		{ "\xff\xfe", "in UTF-16; convert it with iconv -f UTF-16 -t UTF-8" },
		{ "\xfe\xff", "in UTF-16; convert it with iconv -f UTF-16 -t UTF-8" },
	};

	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (length >= strlen(formats[i].magic) &&
		    !memcmp(bytes, formats[i].magic, strlen(formats[i].magic)))
			return formats[i].advice;
	return NULL;
}

/* A crash can leave zeros where a file's last blocks should be, and new lines follow those. */
static bool is_padding(char byte)
{
	return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\0' || byte == '\x1a' ||
	       byte == '\x1e';
}

static int give_damage(struct reader *reader, const char *damage)
{
	return reader->take(reader->context,
			    &(struct line){ .number = ++reader->number, .damage = damage });
}

static int give_line(struct reader *reader, char *start, char *end)
{
	if (reader->skipped_bytes || (size_t)(end - start) > LINE_MAX_BYTES) {
		reader->skipped_bytes = 0;
		return give_damage(reader, "longer than the limit of 1 MiB");
	}
	reader->number++;
	if (end - start >= 3 && !memcmp(start, BYTE_ORDER_MARK, 3))
		start += 3;
	while (start < end && is_padding(*start))
		start++;
	while (start < end && is_padding(end[-1]))
		end--;
	if (start == end)
		return 0;
	*end = '\0';
	return reader->take(reader->context, &(struct line){ .text = start,
							     .length = (size_t)(end - start),
							     .number = reader->number });
}

static int give_whole_lines(struct reader *reader)
{
	char *start = reader->buffer;
	char *limit = start + reader->used;

	for (char *end; (end = memchr(start, reader->line_end, (size_t)(limit - start)));
	     start = end + 1) {
		int error = give_line(reader, start, end);

		if (error)
			return error;
	}
	reader->used = (size_t)(limit - start);
	if (reader->skipped_bytes || reader->used > LINE_MAX_BYTES) {
		reader->skipped_bytes += reader->used;
		reader->used = 0;
	}
	memmove(reader->buffer, start, reader->used);
	return 0;
}

static ssize_t read_chunk(struct reader *reader)
{
	char *room = reader->buffer + reader->used;
	ssize_t length;

	if (reader->file)
		return gzread(reader->file, room, CHUNK_BYTES);
	do /* EPIPE: older records have just been overwritten */
		length = read(reader->fd, room, CHUNK_BYTES);
	while (length < 0 && errno == EPIPE);
	return length < 0 && errno == EAGAIN ? 0 : length;
}

static int finish(struct reader *reader, ssize_t last_length, struct text *problem)
{
	int status = last_length < 0 ? Z_ERRNO : Z_OK;
	int error = -errno;

	if (reader->file)
		gzerror(reader->file, &status);
	if (status == Z_ERRNO) {
		text_add(problem, strerror(-error));
		return error ?: -EIO;
	}
	if (status != Z_OK)
		return give_damage(reader, "the gzip data is damaged or cut short from here on");
	return give_line(reader, reader->buffer, reader->buffer + reader->used);
}

static int read_all(struct reader *reader, struct text *problem)
{
	ssize_t length = read_chunk(reader);
	size_t first_bytes = length > 0 ? (size_t)length : 0;
	const char *advice = unreadable_format(reader->buffer, first_bytes);

	if (advice) {
		text_addf(problem, "the file is %s", advice);
		return -EINVAL;
	}
	if (!memchr(reader->buffer, '\n', first_bytes) && memchr(reader->buffer, '\r', first_bytes))
		reader->line_end = '\r';
	for (; length > 0; length = read_chunk(reader)) {
		int error;

		reader->used += (size_t)length;
		error = give_whole_lines(reader);
		if (error)
			return error;
		if (reader->skipped_bytes > LINE_GIVE_UP_BYTES) {
			text_add(problem, "not a log: a line goes on for more than 64 MiB");
			return -EFBIG;
		}
	}
	return finish(reader, length, problem);
}

int lines_read(int fd, int (*take)(void *context, const struct line *line), void *context,
	       struct text *problem)
{
	struct reader reader = { .fd = fd, .line_end = '\n', .take = take, .context = context };
	struct stat status;
	int error;

	if (!fstat(fd, &status) && S_ISCHR(status.st_mode) && !isatty(fd))
		fcntl(fd, F_SETFL, O_NONBLOCK);
	else if (!(reader.file = gzdopen(fd, "r")) || gzbuffer(reader.file, CHUNK_BYTES / 2))
		memory_exhausted();
	reader.buffer = malloc(LINE_MAX_BYTES + CHUNK_BYTES + 1);
	if (!reader.buffer)
		memory_exhausted();
	error = read_all(&reader, problem);
	free(reader.buffer);
	if (reader.file)
		gzclose(reader.file);
	else
		close(fd);
	return error;
}
