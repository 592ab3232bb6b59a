# SPDX-License-Identifier: BSD-2-Clause
# The machine that jobs run on: cgroups, disks, swap, and the kernel's counters.

MIB=1048576

# cgroup PATH [SETTING=VALUE]...: makes it and its parents. SETTING is a file less its "memory.".
cgroup() {
	local folder=$CGROUPS part parts setting
	if [[ ! -d $CGROUPS/$1 ]]; then
		IFS=/ read -ra parts <<<"$1"
		for part in "${parts[@]}"; do
			[[ -e $folder/cgroup.subtree_control ]] &&
				echo +memory >"$folder/cgroup.subtree_control"
			folder+=/$part
			[[ -d $folder ]] || mkdir "$folder"
		done
	fi
	for setting in "${@:2}"; do
		echo "${setting#*=}" >"$CGROUPS/$1/memory.${setting%%=*}"
	done
}

# counter FILE NAME: sets REPLY to the number that follows NAME at the start of a line.
counter() {
	local text
	text=$'\n'$(<"$1")
	[[ $text == *$'\n'"$2"[\ :]* ]] || fail "$1 has no $2"
	[[ $text =~ $'\n'"$2":?[[:blank:]]+([0-9]+) ]]
	REPLY=${BASH_REMATCH[1]}
}

# counter_exceeds FILE NAME NUMBER
counter_exceeds() {
	counter "$1" "$2"
	((REPLY > $3))
}

kernel_kills() {
	counter "${KILL_COUNTER:-/proc/vmstat}" oom_kill
}

# room_mib CGROUP: sets REPLY to what is left under its limit; "/" is the machine.
room_mib() {
	local folder=$CGROUPS/$1
	if [[ $1 == / ]]; then
		counter /proc/meminfo MemAvailable
		REPLY=$((REPLY / 1024))
	elif [[ -e $folder/memory.max ]]; then
		REPLY=$((($(<"$folder/memory.max") - $(<"$folder/memory.current")) / MIB))
	else
		REPLY=$((($(<"$folder/memory.limit_in_bytes") - $(<"$folder/memory.usage_in_bytes")) / MIB))
	fi
}

# mount_disk NAME: an ext4 filesystem on that disk of the header, at /mnt/NAME.
mount_disk() {
	local device
	mountpoint -q "/mnt/$1" && return
	device=$(disk "$1")
	mkdir -p "/mnt/$1"
	mkfs.ext4 -qF -O ^has_journal -T largefile4 -E nodiscard "$device"
	mount -o noinit_itable "$device" "/mnt/$1"
}

# swap_on_disk NAME
swap_on_disk() {
	swap_on "$(disk "$1")"
}

# swap_on_zram SIZE
swap_on_zram() {
	modprobe zram
	echo 1 >/sys/block/zram0/reset
	echo "$1" >/sys/block/zram0/disksize
	swap_on /dev/zram0
}

swap_on() {
	mkswap -q "$1" 2>/dev/null
	swapon "$1"
}

swap_off() {
	[[ $(</proc/swaps) != */dev/* ]] || swapoff -a
}

stage_clear() {
	local files=(/dev/shm/*)
	jobs_kill "$JOBS"/*.round "$JOBS"/*.kept
	((${#files[@]} == 0)) || rm -rf "${files[@]}"
	swap_off
	[[ $INIT ]] || cgroup_remove_children "$CGROUPS"
}
