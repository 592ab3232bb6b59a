/* SPDX-License-Identifier: BSD-2-Clause */
/* Takes up settings: those that the loader left, and those that SIGHUP asks for. */
#pragma once

#include "agent/errand.h"

int reload_read_settings(void);

/* Tells the hooks of the settings, and has every domain looked at under them. */
void reload_apply(void);

void reload_begin(void);
void reload_finish(const struct errand_result *result);

/* Goes on with the round of reload_apply(). Returns false once it is over. */
bool reload_notice_more(void);
