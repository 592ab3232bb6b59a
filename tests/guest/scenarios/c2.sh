# SPDX-License-Identifier: BSD-2-Clause
# With 4 GiB of swap at 200 IOPS, a job touches 1.4 GiB at random for ever.
# disk: swap 4G iops-total=200
# timeout: 120

swap_thrashing() {
	local swapped
	[[ $(</proc/swaps) == */dev/* ]] || swap_on_disk swap
	keep small small flat mib=20
	counter /proc/vmstat pswpout
	swapped=$REPLY
	start thrasher thrasher thrash mib=1400
	# Writing it once is healthy (B4). The stall starts when the job needs its pages back.
	wait_until 90 job_reached_or_gone thrasher $((1400 * MIB))
	expect_counter /proc/vmstat pswpout "$swapped"
	WITHIN=15 expect_win thrasher
	expect_field trigger stall
}

agent_start
check swap swap_thrashing
