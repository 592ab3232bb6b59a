/* SPDX-License-Identifier: BSD-2-Clause */
/* Settings for a test, written as a configuration file. */
#pragma once

#include "settings/settings.h"

/* Reads `file` as /etc/t.conf. Returns the problem, or "" if there is none. */
const char *settings_try(struct settings *settings, const char *file, size_t bytes);

/* Fails the test if `file` is refused. The result lasts until the next call. */
struct settings *settings_from(const char *file);
