# SPDX-License-Identifier: BSD-2-Clause
# With swap, 1.4 GiB is written once, and then only 100 MiB of it is used.
# disk: swap 2G
# timeout: 120

write_once() {
	swap_off
	"$@"
	start small small flat mib=20
	start job job thrash head=1400 mib=100
	expect_progress job $((1400 * MIB))
	outlast_a_stall
	expect_spared
	expect_counter /proc/vmstat pswpout
}

agent_start
check disk write_once swap_on_disk swap
check zram write_once swap_on_zram 2G
