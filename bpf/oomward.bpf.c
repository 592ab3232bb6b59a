// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "kernel_kill.bpf.h"
#include "lifecycle.bpf.h"
#include "request.bpf.h"
#include "wall.bpf.h"

char LICENSE[] SEC("license") = "Dual BSD/GPL";
