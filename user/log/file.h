/* SPDX-License-Identifier: BSD-2-Clause */
/* A file of whole lines that keeps to a bound on disk use. Every call here can block. */
#pragma once

#include "base/base.h"

#define LOG_PATH_BYTES 512

struct log_target {
	char path[LOG_PATH_BYTES]; /* "-" is standard output */
	uint64_t size_bytes;       /* 0: never rotate */
	uint32_t keep;
};

struct log_file {
	struct log_target target;
	int fd;              /* -1 while closed */
	bool ends_mid_line;  /* and could not be cut back */
	uint32_t torn_lines; /* found and removed on opening; for the caller to count and clear */
};

int log_file_open(struct log_file *file);
void log_file_close(struct log_file *file);

/* Writes all of `line` or none of it. Opens and rotates the file as needed. */
int log_file_append(struct log_file *file, const char *line, size_t length);

/* Returns how much was written; errno says why if that is less than `length`. */
size_t write_all(int fd, const char *bytes, size_t length);
