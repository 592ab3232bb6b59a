// SPDX-License-Identifier: BSD-2-Clause
/* Loads that fill the kernel's caches. Progress counts the bytes or names that they got through. */
#include "workload.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

static char buffer[256 * KIB];

static int file_open(int flags)
{
	int fd = open(options.path, flags, 0644);

	if (fd < 0)
		die(options.path);
	return fd;
}

/* Writes `mib` and reads it back, for ever. */
void load_stream(void)
{
	int fd = file_open(O_RDWR | O_CREAT);
	off_t end = (off_t)bytes_of(options.mib);
	uint64_t moved_bytes = 0;

	process_ready();
	for (bool writing = true;; writing = !writing) {
		for (off_t offset = 0; offset < end; offset += (off_t)sizeof(buffer)) {
			if ((writing ? pwrite(fd, buffer, sizeof(buffer), offset)
				     : pread(fd, buffer, sizeof(buffer), offset)) < 0)
				die(options.path);
			progress_set(moved_bytes += sizeof(buffer), 0);
			sleep_ms(options.ms);
		}
	}
}

/* Reads blocks at random from the first `mib` of a file. */
void load_seek(void)
{
	int fd = file_open(O_RDONLY);
	uint64_t blocks = bytes_of(options.mib) / sizeof(buffer);

	process_ready();
	for (uint64_t reads = 1;; reads++) {
		off_t offset = (off_t)(random_next() % blocks * sizeof(buffer));

		if (pread(fd, buffer, sizeof(buffer), offset) < 0)
			die(options.path);
		progress_set(reads * sizeof(buffer), 0);
		sleep_ms(options.ms);
	}
}

/* A server whose working set is a mapped file: it touches pages at random, `ms` apart in bursts. */
void load_reread(void)
{
	uint64_t pages = bytes_of(options.mib) / PAGE_BYTES;
	const volatile char *start = mmap(NULL, pages * PAGE_BYTES, PROT_READ,
					  MAP_SHARED | MAP_POPULATE, file_open(O_RDONLY), 0);

	if (start == MAP_FAILED)
		die("mmap");
	process_ready();
	for (uint64_t touches = 1;; touches++) {
		(void)start[random_next() % pages * PAGE_BYTES];
		if (touches % 256 == 0) {
			progress_set(touches * PAGE_BYTES, 0);
			sleep_ms(options.ms);
		}
	}
}

/* Reads a mapped file once, from end to end. */
void load_scan(void)
{
	uint64_t bytes = bytes_of(options.mib);
	const volatile char *start =
		mmap(NULL, bytes, PROT_READ, MAP_SHARED, file_open(O_RDONLY), 0);

	if (start == MAP_FAILED)
		die("mmap");
	process_ready();
	for (uint64_t offset = 0; offset < bytes; offset += PAGE_BYTES) {
		(void)start[offset];
		progress_set(offset + PAGE_BYTES, 0);
	}
	process_rest();
}

/* Looks up `count` long names that do not exist; the kernel caches each answer. */
void load_dentries(void)
{
	int folder = file_open(O_DIRECTORY);
	char name[256];

	for (unsigned int i = 0; i < (unsigned int)options.count; i++) {
		snprintf(name, sizeof(name), "%0250u", i);
		faccessat(folder, name, F_OK, 0);
	}
	process_ready();
	process_rest();
}
