# SPDX-License-Identifier: BSD-2-Clause
# Idle CPU and resident memory of all the daemons at once, beside 1,000 tasks in 100 cgroups.
# image: peers
# init: /lib/systemd/systemd
# timeout: 180
# file: tests/bench/lib:/guest/bench

# shellcheck source=tests/bench/lib/bench.sh
. /guest/bench/bench.sh

DAEMONS=(oomward earlyoom nohang oomd systemd-oomd)
declare -A before_ns

# Sets PIDS to all the processes of a daemon.
daemon_pids() {
	mapfile -t PIDS <"$(echo "$CGROUPS"/*.slice/"$1.service")/cgroup.procs"
	((${#PIDS[@]})) || fail "$1 is not running"
}

# Sets REPLY to the CPU time of all a daemon's threads.
daemon_cpu_ns() {
	local pid thread ns
	REPLY=0
	daemon_pids "$1"
	for pid in "${PIDS[@]}"; do
		for thread in "/proc/$pid/task"/*; do
			read -r ns _ <"$thread/schedstat"
			REPLY=$((REPLY + ns))
		done
	done
}

# Prints a daemon's resident KiB, and those outside locked mappings. The kernel's own, such as the
# vDSO and mapped BPF maps, cannot be locked and are never reclaimed.
daemon_kib() {
	local pid
	daemon_pids "$1"
	for pid in "${PIDS[@]}"; do
		cat "/proc/$pid/smaps"
	done | tee "$1.smaps" | awk '$1 == "Rss:" { all += kib = $2 }
		$1 == "VmFlags:" && !/ (lo|de|io|pf|mm)/ { unlocked += kib }
		END { print "resident_kib=" all, "unlocked_kib=" unlocked + 0 }'
}

idle() {
	local daemon
	for daemon in "${DAEMONS[@]}"; do
		daemon_cpu_ns "$daemon"
		before_ns[$daemon]=$REPLY
	done
	sleep "$IDLE_S"
	for daemon in "${DAEMONS[@]}"; do
		daemon_cpu_ns "$daemon"
		sample "subject=$daemon" "cpu_us=$(((REPLY - before_ns[$daemon]) / 1000))" "seconds=$IDLE_S"
	done
}

# systemd keeps its address filters in tries.
map_bytes() {
	bpftool -j map show | jq '[.[] | select(.type != "lpm_trie") | .bytes_memlock] | add // 0'
}

# After an incident, so that the agent has used all that it needs.
resident() {
	local daemon
	cgroup slot max=60M
	start service slot/service flat mib=10
	start runaway slot/runaway leak
	await_end runaway
	for daemon in "${DAEMONS[@]}"; do
		sample "subject=$daemon" "$(daemon_kib "$daemon")"
	done
	bpftool map show >maps
	sample "map_bytes=$(($(map_bytes) - others_map_bytes))"
}

others_map_bytes=$(map_bytes)
systemctl start "${DAEMONS[@]}" || fail "$(journalctl -n 20 -u oomward)"
crowd_in_cgroups crowd 1000 100
sleep 10
idle
resident
