# SPDX-License-Identifier: BSD-2-Clause
# The life of the .deb under systemd. Each case builds on the one before.
# image: node
# init: /lib/systemd/systemd
# file: build/oomward.deb
# control: none
# timeout: 120

# shellcheck source=tests/guest/lib/neighbours.sh
. /guest/lib/neighbours.sh

DEB=/guest/files/oomward.deb
CONFIGURATION=/etc/oomward/oomward.conf
AGENT_LOG=/var/log/oomward/oomward.jsonl

property() {
	systemctl show --value --property "$1" "${2:-oomward}"
}

# Tells the library which process is the agent.
service_runs() {
	[[ $(property SubState) == running ]] && property MainPID >/run/agent/pid && agent_pid
}

service_replaced() {
	service_runs && [[ $REPLY != "$1" ]]
}

starts_as_a_dry_run() {
	service_runs
	systemctl --quiet is-enabled oomward
	[[ $(property UnitFileState oomward-serve) == disabled ]]
	RECORD=$(head -n 1 "$AGENT_LOG")
	expect_field dry_run true
	expect_field degraded '[]'
	expect_text "$(stat -c '%a %G' /run/oomward/recorder)" '^640 oomward$'
	systemd-analyze security oomward oomward-serve >exposure
}

drops_capabilities() {
	# DAC_OVERRIDE, KILL, SETGID, SETUID, IPC_LOCK, SYS_PTRACE and SYS_NICE.
	local allowed=$((1 << 1 | 1 << 5 | 1 << 6 | 1 << 7 | 1 << 14 | 1 << 19 | 1 << 23))
	local task set mask
	service_runs
	for task in "/proc/$REPLY/task/"*; do
		while read -r set mask; do
			((!(0x$mask & ~allowed))) || fail "$task has $set $mask"
		done < <(grep -E '^Cap(Prm|Eff|Bnd)' "$task/status")
	done
}

reloads_into_killing() {
	service_runs
	local pid=$REPLY
	echo 'policy = nonsense' >>"$CONFIGURATION"
	if systemctl reload oomward 2>/dev/null; then fail "a broken file was reloaded"; fi
	sed -i '/nonsense/d; s/^dry-run = yes/dry-run = no/' "$CONFIGURATION"
	systemctl reload oomward
	expect_record reload '"dry_run":false'
	wait_until 10 service_runs
	((REPLY == pid)) || fail "the agent was restarted"
}

leaves_its_traces() {
	cgroup traced max=200M
	start service traced/service flat mib=50
	start traced traced/leaker leak
	expect_win traced
	wait_until 5 kernel_log_has_kill || fail "the kernel's log has no kill"
	getfattr --absolute-names -n user.oomd_kill "$CGROUPS/traced/leaker" >/dev/null
}

kernel_log_has_kill() {
	[[ $(dmesg) == *'oomward: killed traced'* ]]
}

reads_a_users_job_ad() {
	echo 'PeriodicRemove = MemoryUsage > 50' >/home/alice/.job.ad
	chown alice /home/alice/.job.ad
	chmod 600 /home/alice/.job.ad
	printf '%s\n' '[rule ads]' 'user = alice' 'enforce-job-limit = yes' >>"$CONFIGURATION"
	systemctl reload oomward
	expect_record reload
	_CONDOR_JOB_AD=/home/alice/.job.ad start job htcondor/condor_execute_slot1@guest \
		leak rate=20 mib=150 "uid=$(id -u alice)"
	expect_win job
	expect_field trigger limit
}

# comes_back SIGNAL: SIGSTOP leaves it to the watchdog.
comes_back() {
	service_runs
	local pid=$REPLY
	kill "-$1" "$pid"
	wait_until 90 service_replaced "$pid" || fail "the service is $(property SubState)"
	expect_record start
}

serves_unprivileged() {
	systemctl start oomward-serve
	expect_metrics
	counter "/proc/$(property MainPID oomward-serve)/status" Uid
	((REPLY != 0))
}

upgrades() {
	service_runs
	local pid=$REPLY
	dpkg-deb --raw-extract "$DEB" /tmp/next
	sed -i 's/^Version: .*/&+next/' /tmp/next/DEBIAN/control
	dpkg-deb -Znone --build /tmp/next /tmp/next.deb >/dev/null
	dpkg --install /tmp/next.deb >/dev/null
	service_replaced "$pid"
	expect_record start '"dry_run":false'
}

rotates_its_log() {
	logrotate --force /etc/logrotate.d/oomward
	wait_until 10 test -s "$AGENT_LOG" || fail "the agent did not reopen its log"
	grep -q '"event":"start"' "$AGENT_LOG"-[0-9]*
	cp -r /var/log/oomward .
}

purges() {
	local left
	journalctl --unit 'oomward*' >journal
	dpkg --purge oomward >/dev/null
	if pgrep -a oomward; then fail "it still runs"; fi
	left=$(find /etc /usr /var/log /run/oomward /sys/fs/bpf -xdev \
		-name '*oomward*' 2>/dev/null || true)
	[[ -z $left ]] || fail "left behind: $left"
}

# Every guest starts with `make install`, which must not stand in for the package.
find /usr -xdev -name '*oomward*' -prune -exec rm -r {} +
rm -f /usr/sbin/policy-rc.d
dpkg --install "$DEB" >/dev/null
service_runs || fail "$(journalctl --unit oomward)"
exec {log}<"$AGENT_LOG"

check install starts_as_a_dry_run
check capabilities drops_capabilities
check reload reloads_into_killing
for kind in "${RUNAWAYS[@]}"; do
	check "a1-$kind" race_in_slot "$kind"
done
check traces leaves_its_traces
check job-ad reads_a_users_job_ad
check sigkill comes_back KILL
check watchdog comes_back STOP
check serve serves_unprivileged
check upgrade upgrades
check logrotate rotates_its_log
check purge purges
