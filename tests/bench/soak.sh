# SPDX-License-Identifier: BSD-2-Clause
# Random mixes for SOAK_S seconds, beside stress-ng and cgroups that come and go. Nothing but the
# culprits may die, and the agent must end as large as it was after the first fifth.
# image: soak
# timeout: 180
# file: tests/bench/lib:/guest/bench

# shellcheck source=tests/bench/lib/bench.sh
. /guest/bench/bench.sh
# shellcheck source=tests/bench/lib/mixes.sh
. /guest/bench/mixes.sh

SOAK_LANES=2
# Processes that happen to be alive, or to be reaped, at one count and not at the other.
SLACK_ENTRIES=8

# mixes_until FIRST END_S
mixes_until() {
	local number
	for ((number = $1; SECONDS < $2; number += SOAK_LANES)); do
		mixes_from "$number" 1 "$number" 5 slot
	done
}

# churn_until END_S
churn_until() {
	local count
	for ((count = 0; SECONDS < $1; count++)); do
		cgroup "churn/$count" max=32M
		start passer "churn/$count" flat mib=2
		stop passer
		wait_until 10 rmdir "$CGROUPS/churn/$count"
		sleep 0.2
	done
	sample "cgroups=$count"
}

# stress_for SECONDS
stress_for() {
	cgroup stress max=300M
	echo "$BASHPID" >"$CGROUPS/stress/cgroup.procs"
	exec nice -n 10 stress-ng --timeout "$1" --temp-path /var/tmp --oomable --metrics-brief \
		--fork 1 --pthread 1 --pthread-max 16 --vm 1 --vm-bytes 64M --mmap 1 --mmap-bytes 16M \
		--hdd 1 --hdd-bytes 400M &>>stress-ng.log
}

# Maps that evict their oldest entries are bounded by that.
map_entries() {
	local id
	for id in $(bpftool -j map show | jq '.[] | select(.type == "hash") | .id'); do
		bpftool -j map dump id "$id"
	done | jq -s 'map(length) | add'
}

# Sets KIB, DESCRIPTORS and ENTRIES, for all of the agent's processes on the idle machine.
agent_measure() {
	local pid open
	KIB=0 DESCRIPTORS=0
	sleep 5
	agent_pid || fail "the agent has died"
	for pid in $(pgrep -s "$REPLY"); do
		counter "/proc/$pid/smaps_rollup" Rss
		open=("/proc/$pid/fd"/*)
		KIB=$((KIB + REPLY)) DESCRIPTORS=$((DESCRIPTORS + ${#open[@]}))
	done
	ENTRIES=$(map_entries)
	sample "at_s=$SECONDS resident_kib=$KIB descriptors=$DESCRIPTORS map_entries=$ENTRIES"
}

# soak FIRST_MIX SECONDS
soak() {
	local index end_s=$((SECONDS + $2))
	for ((index = 0; index < SOAK_LANES; index++)); do
		lane "$index" mixes_until $(($1 + index)) "$end_s"
	done
	lane churn churn_until "$end_s"
	lane stress stress_for "$2"
	lanes_wait
	agent_measure
}

agent_configure <<<'log-size = 1G'
cgroup churn/first
round_begin
soak 1 $((SOAK_S / 5))
kib=$KIB descriptors=$DESCRIPTORS entries=$ENTRIES
soak 10001 $((SOAK_S - SOAK_S / 5))
grep at_s= samples

! kernel_has_killed || fail "the kernel killed $((REPLY - KILLS_BEFORE))"
! grep 'dead=[a-z]' samples || fail "a bystander died"
! jq -c 'select(.event == "preempt" and .victim.comm != "culprit")' "$AGENT_LOG" | grep . ||
	fail "a wrong kill"
expect_between "the resident KiB" "$KIB" 0 "$kib"
expect_between "the number of descriptors" "$DESCRIPTORS" 0 "$descriptors"
expect_between "the number of map entries" "$ENTRIES" 0 $((entries + SLACK_ENTRIES))
echo "$(grep -c ending=culprit samples) incidents and $(grep -c ending=near samples) near misses"
