/* SPDX-License-Identifier: BSD-2-Clause */
/* Readable lines on standard error, through a thread that may wait for whoever reads them. */
#pragma once

#include "log/record.h"

int console_open(void);
void console_tell(const struct record *record, const char *summary);

/* `priority` is syslog's. */
void console_say(int priority, const char *format, ...) PRINTF_LIKE(2);

/* The one call that is open to any thread: the log's present -errno, or 0 once it works again. */
void console_set_log_error(int error);

bool console_is_idle(void);
