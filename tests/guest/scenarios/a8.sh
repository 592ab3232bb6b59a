# SPDX-License-Identifier: BSD-2-Clause
# A1 on cgroup v1, with and without a limit on memory plus swap.
# kernels: 6.1
# boot: own

# As systemd's hybrid layout has it.
mount_v1() {
	echo -memory >"$CGROUPS/cgroup.subtree_control"
	umount "$CGROUPS"
	mount -t tmpfs cgroups "$CGROUPS"
	mkdir "$CGROUPS"/{unified,memory}
	mount -t cgroup2 cgroup2 "$CGROUPS/unified"
	CGROUPS+=/memory
	wait_until 10 mount -t cgroup -o memory memory "$CGROUPS" 2>/dev/null
}

race_on_v1() {
	bystanders slot 220
	win_in slot "$1" slot/runaway
}

memory_limit() {
	cgroup slot limit_in_bytes=400M
	race_on_v1 "$1"
}

memory_and_swap_limit() {
	[[ $(</proc/swaps) == *zram* ]] || swap_on_zram 1G
	cgroup slot limit_in_bytes=400M memsw.limit_in_bytes=400M
	race_on_v1 "$1"
}

limits_are_listed() {
	cgroup slot limit_in_bytes=300M memsw.limit_in_bytes=400M
	start job slot/job flat mib=10
	job_pid job
	expect_text "$(oomward limits "$REPLY")" \
		'first +300.*memory.limit_in_bytes on /slot.* 400.*memsw.limit_in_bytes on /slot'
}

mount_v1
agent_start
for kind in "${RUNAWAYS[@]}"; do
	check "$kind" memory_limit "$kind"
done
for kind in "${RUNAWAYS[@]}"; do
	check "memsw-$kind" memory_and_swap_limit "$kind"
done
check listed limits_are_listed
