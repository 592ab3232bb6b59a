# SPDX-License-Identifier: BSD-2-Clause
# What the guest's init and the scenarios share. A fork costs milliseconds under emulation, so
# this library keeps to builtins, and its functions answer in REPLY rather than on standard output.

if [[ " $(</proc/cmdline) " != *" oomward.guest "* ]]; then
	echo "This exhausts memory and kills processes; it only runs through tests/guest/run." >&2
	exit 2
fi

export PATH=/usr/local/bin:/usr/sbin:/usr/bin
export CGROUPS=/sys/fs/cgroup
for builtin in sleep mkdir rmdir; do
	enable -f "/usr/lib/bash/$builtin" "$builtin"
done

# Sets REPLY to the time since boot, which no scenario can move, in steps of 10 ms.
now_ms() {
	read -r REPLY _ </proc/uptime
	REPLY=$((10#${REPLY/./} * 10))
}

# wait_until SECONDS COMMAND...: fails if COMMAND has not succeeded by then.
wait_until() {
	local deadline_ms
	now_ms
	deadline_ms=$((REPLY + $1 * 1000))
	shift
	until "$@"; do
		now_ms
		((REPLY < deadline_ms)) || return 1
		sleep 0.05
	done
}

# disk NAME: prints the device of a disk from the scenario's header.
disk() {
	wait_until 10 disk_find "$1" && echo "$REPLY"
}

disk_find() {
	local block serial
	for block in /sys/block/nvme*; do
		read -r serial <"$block/device/serial"
		REPLY=/dev/${block##*/}
		[[ $serial == "$1" && -b $REPLY ]] && return
	done
	return 1
}

cgroup_remove_children() {
	local child
	for child in "$1"/*/; do
		[[ -d $child ]] || continue
		cgroup_remove_children "${child%/}"
		wait_until 10 rmdir "$child" 2>/dev/null
	done
}
