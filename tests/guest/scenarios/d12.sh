# SPDX-License-Identifier: BSD-2-Clause
# A growing job at oom_score_adj -997 shares a limit with a large, flat one at 1000.

guaranteed_grows() {
	cgroup box max=200M
	start best-effort box/best-effort flat mib=120 as=huge adj=1000
	start guaranteed box/guaranteed leak mib=150 adj=-997
	expect_win best-effort
}

agent_start
check best-effort guaranteed_grows
