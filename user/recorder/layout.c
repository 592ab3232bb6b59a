// SPDX-License-Identifier: BSD-2-Clause
#include "recorder/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

int recording_check(const struct recording_header *header, size_t file_bytes)
{
	uint64_t used_bytes = RECORDING_HEADER_BYTES;

	if (memcmp(header->magic, RECORDING_MAGIC, sizeof(header->magic)) != 0)
		return -EBADMSG;
	if (header->version != OOMWARD_RECORDER_VERSION)
		return -EPROTONOSUPPORT;
	if (header->file_bytes != file_bytes)
		return -EBADMSG;
	for (size_t i = 0; i < OOMWARD_LANES; i++) {
		const struct lane_state *lane = &header->lanes[i];

		if (lane->file_offset < used_bytes || lane->capacity < KIB)
			return -EBADMSG;
		used_bytes = plus_u64(lane->file_offset, lane->capacity);
	}
	return used_bytes > file_bytes ? -EBADMSG : 0;
}

int recording_map(int fd, int protection, struct recording_header **header, size_t *file_bytes)
{
	struct stat status;
	size_t size;
	void *map;
	int error;

	if (fstat(fd, &status))
		return -errno;
	if (!S_ISREG(status.st_mode) || status.st_size < (off_t)RECORDING_HEADER_BYTES)
		return -EBADMSG;
	if (status.st_size > (off_t)RECORDING_MAX_BYTES)
		return -EFBIG;
	size = (size_t)status.st_size;
	map = mmap(NULL, size, protection, MAP_SHARED, fd, 0);
	if (map == MAP_FAILED)
		return -errno;
	error = recording_check(map, size);
	if (error) {
		munmap(map, size);
		return error;
	}
	*header = map;
	*file_bytes = size;
	return 0;
}

int recording_lock(int fd, off_t byte)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = byte, .l_len = 1 };

	return fcntl(fd, F_OFD_SETLK, &lock) ? -errno : 0;
}

/* Asking as a reader finds only a writer's lock, which no mere reader can take. */
bool recording_is_locked(int fd, off_t byte)
{
	struct flock lock = { .l_type = F_RDLCK, .l_start = byte, .l_len = 1 };

	return !fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
}

bool recording_is_at(int fd, const char *path)
{
	struct stat named, open_file;

	return !stat(path, &named) && !fstat(fd, &open_file) && named.st_dev == open_file.st_dev &&
	       named.st_ino == open_file.st_ino;
}
