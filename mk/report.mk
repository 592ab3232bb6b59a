# SPDX-License-Identifier: BSD-2-Clause
# `oomward report`.

BUILD_PACKAGES += libyajl-dev zlib1g-dev uthash-dev
CLI_LIBS += -lyajl -lz
