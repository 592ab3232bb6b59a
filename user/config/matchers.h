/* SPDX-License-Identifier: BSD-2-Clause */
/* Cgroups, users and patterns. One that could never match is refused, since it fails in silence. */
#pragma once

#include "base/text.h"

/* Each adds the stored form of `typed` to `out`. */
int matcher_parse_cgroup(const char *typed, struct text *out, struct text *problem);
int matcher_parse_cgroup_pattern(const char *typed, struct text *out, struct text *problem);
int matcher_parse_user(const char *typed, struct text *out, struct text *problem);
int matcher_parse_name(const char *typed, struct text *out, struct text *problem);
int matcher_parse_executable(const char *typed, struct text *out, struct text *problem);
int matcher_parse_argument(const char *typed, struct text *out, struct text *problem);
