// SPDX-License-Identifier: BSD-2-Clause
#include "log_folder.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/base.h"
#include "unit.h"

static char folder[64];

void log_folder_make(void)
{
	snprintf(folder, sizeof(folder), "/dev/shm/oomward-test-XXXXXX");
	assert_non_null(mkdtemp(folder));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status, (void)kind, (void)place;
	return remove(path);
}

void log_folder_remove(void)
{
	assert_int_equal(nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
}

const char *log_folder_path(const char *name)
{
	static char path[128];

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	return path;
}

void log_folder_write(const char *name, const char *text)
{
	FILE *file = fopen(log_folder_path(name), "w");

	assert_non_null(file);
	fputs(text, file);
	assert_int_equal(fclose(file), 0);
}

char *log_folder_read(const char *name)
{
	static char text[MIB];
	FILE *file = fopen(log_folder_path(name), "r");

	text[file ? fread(text, 1, sizeof(text) - 1, file) : 0] = '\0';
	if (file)
		fclose(file);
	return text;
}
