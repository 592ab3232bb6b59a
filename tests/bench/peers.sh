# SPDX-License-Identifier: BSD-2-Clause
# The races of a1 and a2 under each daemon in turn, up to the first death. There is no group kill,
# which oomd and systemd-oomd would obey.
# image: peers
# init: /lib/systemd/systemd
# timeout: 120
# file: tests/bench/lib:/guest/bench

# shellcheck source=tests/bench/lib/bench.sh
. /guest/bench/bench.sh
# shellcheck source=tests/bench/lib/peers.sh
. /guest/bench/peers.sh

SLOT_MIB=400
counter /proc/meminfo MemTotal
MACHINE_MIB=$((REPLY / 1024))

# A delegated service, because oomd and systemd-oomd watch nothing outside systemd's tree.
stage_service_start() {
	systemd-run -q --unit stage -p Delegate=yes -p OOMPolicy=continue \
		-p ManagedOOMMemoryPressure=kill -p ManagedOOMMemoryPressureLimit=50% sleep infinity
	mkdir "$CGROUPS/$STAGE/idle"
	systemctl show -P MainPID stage >"$CGROUPS/$STAGE/idle/cgroup.procs"
}

# A new cgroup each time, since its peak cannot be reset.
stage_afresh() {
	local path=$STAGE/$1
	stage_clear
	cgroup_remove_children "$CGROUPS/$path"
	[[ ! -d $CGROUPS/$path ]] || wait_until 10 rmdir "$CGROUPS/$path"
	if [[ $1 == slot ]]; then
		cgroup "$path" "max=${SLOT_MIB}M"
		bystanders "$path" 220
	else
		bystanders "$path" 480
	fi
	# oomd needs a few looks to tell flat from growing.
	settle 3
}

one_is_dead() {
	local name
	for name in runaway service small1 small2; do
		job_alive "$name" || return 0
	done
	return 1
}

# race DOMAIN KIND
race() {
	local folder=$CGROUPS/$STAGE/$1 limit_mib=$MACHINE_MIB full_kib killer=daemon right=0 speed=''
	stage_afresh "$1"
	counter /proc/meminfo MemAvailable
	full_kib=$((REPLY + $(<"$folder/memory.current") / 1024))
	[[ $1 != slot ]] || limit_mib=$SLOT_MIB full_kib=$((SLOT_MIB * 1024))
	round_begin
	if [[ $2 == slow ]]; then
		# Unlike in a1, it is already slow when it crosses the widest margin.
		start runaway "$STAGE/$1/runaway" leak rate=20 \
			"head=$(((full_kib - $(<"$folder/memory.current") / 1024) / 1024 - limit_mib / 4))"
	else
		runaway "$2" "$STAGE/$1/runaway"
	fi
	wait_until 45 one_is_dead || killer=nobody
	if kernel_has_killed; then killer=kernel; fi
	if ! job_alive runaway && job_alive service && job_alive small1 && job_alive small2; then
		right=1
	fi
	stop runaway
	job_progress runaway
	[[ $2 == slow ]] || ((!REPLY2)) || speed=mib_per_s=$((REPLY * 1000000 / MIB / REPLY2))
	sample "subject=$subject domain=$1 kind=$2 killer=$killer right=$right $speed" \
		"unused_kib=$((full_kib - $(<"$folder/memory.peak") / 1024)) limit_kib=$((limit_mib * 1024))"
	peer_is_running "$subject" || fail "$subject has ended"
	stage_clear
}

echo -1000 >/proc/self/oom_score_adj
stage_service_start
for subject in $PEERS; do
	peer_start "$subject"
	echo @round
	for domain in slot machine; do
		for kind in "${RUNAWAYS[@]}"; do
			check "$subject-$domain-$kind" race "$domain" "$kind"
		done
	done
	peer_stop "$subject"
done
journalctl -o short-monotonic >journal
