// SPDX-License-Identifier: BSD-2-Clause
#include "log/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "log/line.h"

#define RECORD_START "{\"v\":"

size_t write_all(int fd, const char *bytes, size_t length)
{
	size_t done = 0;

	while (done < length) {
		ssize_t written = write(fd, bytes + done, length - done);

		if (written > 0)
			done += (size_t)written;
		else if (written < 0 && errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (written == 0 || errno != EINTR)
			break;
	}
	return done;
}

/* Where the last line starts, or -1 if it is longer than any record or cannot be read. */
static off_t last_line_start(int fd, off_t size)
{
	char block[256];

	for (off_t end = size; size - end <= (off_t)LINE_BYTES;) {
		size_t length = min_u64((uint64_t)end, sizeof(block));
		const char *newline;

		end -= (off_t)length;
		if (pread(fd, block, length, end) != (ssize_t)length)
			break;
		newline = memrchr(block, '\n', length);
		if (newline)
			return end + (newline - block) + 1;
		if (!end)
			return 0;
	}
	return -1;
}

/* SIGKILL can stop a write between two pages. Text that is not ours is kept, on its own line. */
static void repair_end(struct log_file *file, off_t size)
{
	CLOSE_ON_RETURN int reader = open(file->target.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	off_t start = last_line_start(reader, size);
	char first[sizeof(RECORD_START) - 1];
	ssize_t length;

	if (reader < 0 || start == size)
		return;
	length = start < 0 ? 0 : pread(reader, first, sizeof(first), start);
	if (length > 0 && !memcmp(first, RECORD_START, (size_t)length) &&
	    !ftruncate(file->fd, start))
		file->torn_lines++;
	else
		file->ends_mid_line = true;
}

int log_file_open(struct log_file *file)
{
	const int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
	bool is_output = !strcmp(file->target.path, "-");
	struct stat status;

	file->fd = is_output ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
			     : open(file->target.path, flags, 0600);
	if (file->fd < 0)
		return -errno;
	file->ends_mid_line = false;
	if (!is_output && !fstat(file->fd, &status) && S_ISREG(status.st_mode))
		repair_end(file, status.st_size);
	return 0;
}

void log_file_close(struct log_file *file)
{
	fd_close(&file->fd);
	file->fd = -1;
}

static const char *rotated_path(char *buffer, const struct log_target *target, uint32_t age)
{
	if (!age)
		return target->path;
	snprintf(buffer, LOG_PATH_BYTES + 16, "%s.%u", target->path, age);
	return buffer;
}

static int shift_files(const struct log_target *target)
{
	char from[LOG_PATH_BYTES + 16], to[LOG_PATH_BYTES + 16];

	if (!target->keep)
		return unlink(target->path) ? -errno : 0;
	for (uint32_t age = target->keep; age; age--)
		if (rename(rotated_path(from, target, age - 1), rotated_path(to, target, age)) &&
		    errno != ENOENT)
			return -errno;
	return 0;
}

/* Only the file itself is ever renamed: never a link such as /dev/stdout, nor a newcomer. */
static int rotate(struct log_file *file, const struct stat *open_file)
{
	struct stat named;
	bool exists = !lstat(file->target.path, &named);
	int error = 0;

	if (!strcmp(file->target.path, "-") || (exists && S_ISLNK(named.st_mode)))
		return 0;
	if (exists && named.st_dev == open_file->st_dev && named.st_ino == open_file->st_ino)
		error = shift_files(&file->target);
	if (error)
		return error;
	log_file_close(file);
	return log_file_open(file);
}

static int make_room(struct log_file *file, size_t length)
{
	struct stat status;

	if (fstat(file->fd, &status))
		return -errno;
	if (!S_ISREG(status.st_mode))
		return 0;
	if (!status.st_nlink || (file->target.size_bytes && status.st_size &&
				 (uint64_t)status.st_size + length > file->target.size_bytes))
		return rotate(file, &status);
	return 0;
}

static void take_back(struct log_file *file, size_t written)
{
	off_t start = lseek(file->fd, 0, SEEK_CUR) - (off_t)written;

	if (start < 0 || ftruncate(file->fd, start))
		file->ends_mid_line = true;
	else
		lseek(file->fd, start, SEEK_SET);
}

int log_file_append(struct log_file *file, const char *line, size_t length)
{
	int error = file->fd < 0 ? log_file_open(file) : 0;
	size_t written;

	if (!error)
		error = make_room(file, length);
	if (error)
		return error;
	if (file->ends_mid_line && !write_all(file->fd, "\n", 1))
		return -errno;
	file->ends_mid_line = false;
	written = write_all(file->fd, line, length);
	if (written == length)
		return 0;
	error = errno ? -errno : -EIO;
	if (written)
		take_back(file, written);
	return error;
}
