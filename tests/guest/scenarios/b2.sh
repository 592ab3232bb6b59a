# SPDX-License-Identifier: BSD-2-Clause
# Jobs ramp flat out to 97% of a limit, or to 94% of what the machine has available, and stay.

# ramp CGROUP MIB: two jobs, whose page tables count towards that size.
ramp() {
	local each_mib=$(($2 * 511 / 512 / 2))
	start first "$1/first" leak "mib=$each_mib"
	start second "$1/second" leak "mib=$each_mib"
	expect_progress first $((each_mib * MIB))
	expect_progress second $((each_mib * MIB))
	sleep 1.5
	expect_spared
}

in_cgroup() {
	cgroup slot max=400M oom.group=1
	ramp slot $((400 * 97 / 100))
}

on_machine() {
	room_mib /
	ramp node $((REPLY * 94 / 100))
}

agent_start
check cgroup in_cgroup
check machine on_machine
