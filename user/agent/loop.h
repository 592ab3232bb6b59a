/* SPDX-License-Identifier: BSD-2-Clause */
/* The guard thread. It sleeps until there is work, and looks for a wall before each piece of it. */
#pragma once

int loop_open(const char *pin_path, int errand_fd);

/* Returns on SIGTERM or SIGINT. */
void loop_run(void);
