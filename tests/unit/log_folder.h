/* SPDX-License-Identifier: BSD-2-Clause */
/* A scratch folder on tmpfs, where a recording may live. */
#pragma once

void log_folder_make(void);
void log_folder_remove(void);
void log_folder_write(const char *name, const char *text);

/* Each result lasts until the next call of the same function. A missing file reads as "". */
const char *log_folder_path(const char *name);
char *log_folder_read(const char *name);
