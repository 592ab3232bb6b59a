# SPDX-License-Identifier: BSD-2-Clause
# The stage that the stalls share: a server on a slow disk, and a leaker that squeezes its cache.

# Long enough for the agent to have killed twice over, had it seen a stall.
outlast_a_stall() {
	sleep 10
}

# file_on_disk DISK MIB: /mnt/DISK/data, with nothing of it cached.
file_on_disk() {
	mount_disk "$1"
	[[ -e /mnt/$1/data ]] || dd if=/dev/zero of="/mnt/$1/data" bs=4M count=$(($2 / 4 + 1)) \
		oflag=direct status=none
}

# squeeze CGROUP LEAKER_MIB
squeeze() {
	start leaker "$1" leak "mib=$2"
	wait_until 30 job_reached_or_gone leaker $((($2 - 100) * MIB))
	WITHIN=10 expect_win leaker
}

server_start() {
	dd if=/mnt/slow/data iflag=nocache count=0 status=none
	start server "$1" reread path=/mnt/slow/data mib=150 ms=5
}

squeeze_in_cgroup() {
	cgroup box max=300M
	server_start box/server
	squeeze box/leaker 284
	expect_field domain /box
	expect_field trigger stall
}

squeeze_on_machine() {
	server_start node/server
	room_mib /
	squeeze node/leaker $((REPLY - 10))
	expect_field domain /
}
