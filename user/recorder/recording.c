// SPDX-License-Identifier: BSD-2-Clause
#include "recorder/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "recorder/lane.h"
#include "schema/names.h"

#define PATH_BYTES 1024
#define MARK_LANE_BYTES (4 * KIB)
#define OPEN_FLAGS (O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)

/* getgrnam() would bring an allocator and a name service client into the agent. */
static gid_t readers_group(void)
{
	static const char entry[] = "\noomward:";
	CLOSE_ON_RETURN int fd = open("/etc/group", O_RDONLY | O_CLOEXEC);
	off_t size = lseek(fd, 0, SEEK_END);
	char *map = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fd, 0);
	char fields[128] = "";
	const char *found;

	if (map == MAP_FAILED)
		return 0;
	found = memmem(map, (size_t)size, entry, strlen(entry));
	if (found)
		memcpy(fields, found, min_u64(sizeof(fields) - 1, (uint64_t)(map + size - found)));
	munmap(map, (size_t)size);
	found = strchr(fields + strlen(entry), ':');
	return found ? (gid_t)strtoul(found + 1, NULL, 10) : 0;
}

/* Without CAP_CHOWN, a file can be given only to a group that this thread is in. */
static void set_access(int fd)
{
	gid_t group = readers_group();
	gid_t own_group = (gid_t)setfsgid(group);

	fchmod(fd, group && !fchown(fd, (uid_t)-1, group) ? 0640 : 0600);
	setfsgid(own_group);
}

/* A store to a mapped file on a disk can wait for that disk. */
static bool prepare_folder(const char *path)
{
	char folder[PATH_BYTES];
	struct text text = text_in(folder, sizeof(folder));
	const char *slash = strrchr(path, '/');
	struct statfs filesystem;

	text_append(&text, path, slash ? (size_t)(slash - path) + 1 : 0);
	text_add(&text, ".");
	if (access(folder, F_OK) && slash) {
		folder[text.length - 1] = '\0';
		if (!mkdir(folder, 0755))
			chmod(folder, 0755);
	}
	return statfs(folder, &filesystem) || filesystem.f_type == TMPFS_MAGIC ||
	       filesystem.f_type == RAMFS_MAGIC;
}

void recording_close(struct recording *recording)
{
	if (recording->header)
		munmap(recording->header, recording->file_bytes);
	fd_close(&recording->fd);
	*recording = (struct recording){ .fd = -1 };
}

static bool is_sound(const struct recording_header *header)
{
	for (enum oomward_lane lane = 0; lane < OOMWARD_LANES; lane++) {
		struct oomward_position position = lane_oldest(header, lane);

		if (lane_skip(&position) || header->lanes[lane].tail > header->lanes[lane].head)
			return false;
	}
	return true;
}

/* Another user's file could be cut short under the mapping, and that would kill the agent. */
static bool can_continue(struct recording *recording, uint64_t size_bytes, const char *boot_id)
{
	struct stat status;

	return !fstat(recording->fd, &status) && status.st_uid == geteuid() &&
	       !recording_lock(recording->fd, AGENT_LOCK_BYTE) &&
	       !recording_map(recording->fd, PROT_READ | PROT_WRITE, &recording->header,
			      &recording->file_bytes) &&
	       recording->file_bytes == size_bytes &&
	       !strncmp(recording->header->agent.boot_id, boot_id,
			sizeof(recording->header->agent.boot_id)) &&
	       is_sound(recording->header) && !posix_fallocate(recording->fd, 0, (off_t)size_bytes);
}

static struct recording_header new_header(uint64_t size_bytes, const char *boot_id)
{
	uint64_t shared_bytes = size_bytes - RECORDING_HEADER_BYTES - MARK_LANE_BYTES;
	struct recording_header header = {
		.version = OOMWARD_RECORDER_VERSION,
		.file_bytes = size_bytes,
		.lanes[OOMWARD_LANE_EVENTS].capacity = shared_bytes / 8 * 3,
		.lanes[OOMWARD_LANE_SAMPLES].capacity = shared_bytes / 8 * 5,
		.lanes[OOMWARD_LANE_MARKS].capacity = MARK_LANE_BYTES,
	};
	uint64_t offset = RECORDING_HEADER_BYTES;

	memcpy(header.magic, RECORDING_MAGIC, sizeof(header.magic));
	snprintf(header.agent.boot_id, sizeof(header.agent.boot_id), "%s", boot_id);
	for (enum oomward_lane lane = 0; lane < OOMWARD_LANES; lane++) {
		header.lanes[lane].file_offset = offset;
		offset += header.lanes[lane].capacity;
	}
	return header;
}

/* Every page is claimed now: on a full tmpfs a first store would end in SIGBUS. */
static int fill(struct recording *recording, uint64_t size_bytes, const char *boot_id)
{
	struct recording_header header = new_header(size_bytes, boot_id);
	int error = -posix_fallocate(recording->fd, 0, (off_t)size_bytes);

	if (!error && pwrite(recording->fd, &header, sizeof(header), 0) < 0)
		error = -errno;
	if (!error)
		error = recording_lock(recording->fd, AGENT_LOCK_BYTE);
	if (!error)
		error = recording_map(recording->fd, PROT_READ | PROT_WRITE, &recording->header,
				      &recording->file_bytes);
	return error;
}

/* It is made under another name, so that `path` never names half a recording. */
static int create(struct recording *recording, const char *path, uint64_t size_bytes,
		  const char *boot_id)
{
	char new_path[PATH_BYTES + 8], old_path[PATH_BYTES + 8];
	struct stat status;
	int error;

	if (!lstat(path, &status) && !S_ISREG(status.st_mode))
		return -EEXIST;
	snprintf(new_path, sizeof(new_path), "%s.new", path);
	snprintf(old_path, sizeof(old_path), "%s.old", path);
	unlink(new_path);
	recording->fd = open(new_path, OPEN_FLAGS | O_CREAT | O_EXCL, 0600);
	if (recording->fd < 0)
		return -errno;
	error = fill(recording, size_bytes, boot_id);
	if (!error && ((rename(path, old_path) && errno != ENOENT) || rename(new_path, path)))
		error = -errno;
	if (error)
		unlink(new_path);
	return error;
}

static int take_over(struct recording *recording, const char *path, uint64_t size_bytes,
		     const char *boot_id)
{
	if (strlen(path) >= PATH_BYTES - 1)
		return -ENAMETOOLONG;
	if (!prepare_folder(path))
		return -EMEDIUMTYPE;
	recording->fd = open(path, OPEN_FLAGS | O_NOFOLLOW);
	if (recording_is_locked(recording->fd, AGENT_LOCK_BYTE))
		return -EBUSY;
	if (can_continue(recording, size_bytes, boot_id))
		return 0;
	recording_close(recording);
	return create(recording, path, size_bytes, boot_id);
}

int recording_open(struct recording *recording, const char *path, uint64_t size_bytes,
		   const char *boot_id, struct text *problem)
{
	int error;

	*recording = (struct recording){ .fd = -1 };
	size_bytes = min_u64(max_u64(size_bytes, RECORDING_MIN_BYTES), RECORDING_MAX_BYTES);
	error = take_over(recording, path, size_bytes, boot_id);
	if (!error) {
		set_access(recording->fd);
		return 0;
	}
	recording_close(recording);
	text_addf(problem, "cannot record to %s: %s", NAME_TEXT(path),
		  error == -EMEDIUMTYPE ? "it is not on a tmpfs, and a disk could delay a kill"
		  : error == -EBUSY     ? "another agent is recording there"
		  : error == -EEXIST    ? "it is not a regular file"
					: strerror(-error));
	return error;
}

static int lock_marks(int fd)
{
	const struct timespec pause = timespec_from_ns(MILLISECOND_NS);
	uint64_t deadline_ns = clock_mono_ns() + SECOND_NS;
	int error;

	while ((error = recording_lock(fd, MARK_LOCK_BYTE)) && clock_mono_ns() < deadline_ns)
		nanosleep(&pause, NULL);
	return error;
}

int recording_mark(const char *path, const char *text)
{
	struct iovec part = { (char *)text, strlen(text) + 1 };
	struct frame frame = { .kind = OOMWARD_MARK };
	struct recording recording = { 0 };
	int error;

	if (strlen(text) > OOMWARD_MARK_BYTES)
		return -EMSGSIZE;
	recording.fd = open(path, OPEN_FLAGS);
	if (recording.fd < 0)
		return -errno;
	error = recording_map(recording.fd, PROT_READ | PROT_WRITE, &recording.header,
			      &recording.file_bytes);
	if (!error)
		error = lock_marks(recording.fd);
	frame.mono_ns = clock_mono_ns();
	frame.real_ns = real_ns_at(frame.mono_ns);
	if (!error)
		lane_append(recording.header, OOMWARD_LANE_MARKS, frame, &part, 1);
	recording_close(&recording);
	return error;
}
