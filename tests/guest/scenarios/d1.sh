# SPDX-License-Identifier: BSD-2-Clause
# An old, large, flat job; a young leaker; and a tiny process that touches a page a second.

young_leaker() {
	cgroup box max=300M
	keep old box flat mib=240 as=huge
	settle
	start leaker box leak rate=25
	start tiny box leak rate=0.004
	expect_win leaker
}

agent_start
check leaker young_leaker
