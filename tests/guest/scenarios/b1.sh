# SPDX-License-Identifier: BSD-2-Clause
# A 256 MiB cgroup reads and writes far more than that in files. Nothing dies, nothing is held.
# disk: fast 4G
# disk: slow 4G bps-total=40000000
# timeout: 120

reclaim_every_second() {
	while sleep 1; do echo 64M >"$CGROUPS/box/memory.reclaim" || true; done 2>/dev/null
}

# file_traffic DISK FILE_MIB TRAFFIC_MIB [MEANWHILE]
file_traffic() {
	local holds meanwhile
	mount_disk "$1"
	cgroup box max=256M
	keep service box flat mib=180 as=huge
	agent_holds
	holds=$REPLY
	"${4:-:}" &
	meanwhile=$!
	start copier box stream "path=/mnt/$1/data" "mib=$2"
	expect_progress copier $(($3 * MIB))
	kill "$meanwhile" 2>/dev/null || true
	expect_spared
	expect_counter "$CGROUPS/box/memory.stat" pgsteal
	agent_holds
	((REPLY == holds)) || fail "$((REPLY - holds)) holds"
}

agent_start
check fast file_traffic fast 512 2048
check slow file_traffic slow 160 320
check reclaim file_traffic fast 256 1024 reclaim_every_second
