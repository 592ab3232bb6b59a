# SPDX-License-Identifier: BSD-2-Clause
# Runs each daemon by its package's unit. NAME-tuned acts when a fifth of the memory is left, looks
# as often as it can and kills at once. No tuning names the runaway.

STAGE=system.slice/stage.service

tune_earlyoom() {
	echo 'EARLYOOM_ARGS="-r 3600 -m 20,20 -s 100,100"' >/etc/default/earlyoom
}

tune_nohang() {
	sed -i -E 's/^((soft|hard)_threshold_min_mem) *=.*/\1 = 20 %/
		s/^(min_sleep|post_zombie_delay) *=.*/\1 = 0.01/
		s/^(post_soft_action_delay) *=.*/\1 = 0.1/' /etc/nohang/nohang.conf
}

# oomd_ruleset DOMAIN THRESHOLD_MIB
oomd_ruleset() {
	cat <<END
{ "name": "$1", "post_action_delay": "1",
  "detectors": [["full", { "name": "memory_above",
    "args": { "cgroup": "$STAGE/$1", "threshold": "${2}M", "duration": "0" } }]],
  "actions": [{ "name": "kill_by_memory_size_or_growth",
    "args": { "cgroup": "$STAGE/$1/*", "size_threshold": "100", "growing_size_percentile": "1" } }] }
END
}

tune_oomd() {
	room_mib /
	echo "{ \"rulesets\": [$(oomd_ruleset slot $((SLOT_MIB * 4 / 5))),
		$(oomd_ruleset machine $((REPLY - MACHINE_MIB / 5)))] }" >/etc/oomd/oomd.json
}

# It has no threshold on memory but for swap, so this is the least pressure that it accepts.
tune_systemd-oomd() {
	mkdir -p /etc/systemd/oomd.conf.d
	printf '[OOM]\nDefaultMemoryPressureDurationSec=1s\n' >/etc/systemd/oomd.conf.d/tuned.conf
	systemctl set-property --runtime stage ManagedOOMMemoryPressureLimit=0.01%
}

# Tuning stays, so a daemon's defaults must come first.
peer_start() {
	case $1 in
	kernel) return ;;
	oomward) agent_start && return ;;
	*-tuned) "tune_${1%-tuned}" ;;
	esac
	systemctl start "${1%-tuned}"
	# nohang is Python, and takes seconds to start here.
	sleep 5
	[[ $1 != systemd-oomd* ]] || oomctl >"$1.watched"
}

peer_is_running() {
	local procs=("$CGROUPS"/*.slice/"${1%-tuned}.service"/cgroup.procs)
	case $1 in
	kernel) ;;
	oomward) agent_pid ;;
	*) ((${#procs[@]})) && [[ $(<"${procs[0]}") ]] ;;
	esac
}

peer_stop() {
	case $1 in
	kernel) ;;
	oomward) agent_stop ;;
	systemd-oomd*) systemctl stop systemd-oomd.socket systemd-oomd ;;
	*) systemctl stop "${1%-tuned}" ;;
	esac
}
