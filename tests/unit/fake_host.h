/* SPDX-License-Identifier: BSD-2-Clause */
/* A temporary tree with proc/, cgroups/ and unified/, for a machine of 1 GiB. */
#pragma once

#include "host/host.h"

/* A cmocka setup and teardown; the state is a `struct host`. */
int fake_host_make(void **state);
int fake_host_remove(void **state);
#define HOST_TEST(name) cmocka_unit_test_setup_teardown(name, fake_host_make, fake_host_remove)

/* The absolute path of something in the tree, until the next call. */
const char *fake_path(const char *relative);

/* Writes a file there, and makes its folders. */
void fake_write(const char *relative, const char *content);
void fake_write_bytes(const char *relative, const char *content, size_t length);
