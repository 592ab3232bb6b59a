# SPDX-License-Identifier: BSD-2-Clause
# With 2 GiB of zram, a leaker writes random bytes: swap looks free to the end.
# timeout: 120

incompressible_leak() {
	swap_off
	swap_on_zram 2G
	start service node/service flat mib=400 as=locked
	stage_changed
	settle
	start leaker node/leaker leak fill=random
	WITHIN=90 expect_win leaker
}

agent_start
check zram incompressible_leak
