# SPDX-License-Identifier: BSD-2-Clause
# Dentries fill the machine, and a job grows into them.
# timeout: 120

grow_into_dentries() {
	local cached_mib size_mib
	keep service node/service flat mib=500 as=huge
	room_mib /
	size_mib=$((REPLY * 85 / 100))
	start finder node/finder dentries path=/usr count=500000
	counter /proc/meminfo SReclaimable
	cached_mib=$((REPLY / 1024))
	expect_between "the cached MiB" "$cached_mib" 200 1024
	start job node/job leak "mib=$size_mib"
	expect_progress job $((size_mib * MIB))
	expect_spared
	counter /proc/meminfo SReclaimable
	expect_between "the cached MiB afterwards" $((REPLY / 1024)) 0 $((cached_mib - 100))
}

agent_start
check dentries grow_into_dentries
