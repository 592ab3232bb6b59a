# SPDX-License-Identifier: BSD-2-Clause
# Debian 13's HTCondor as a pool of one machine. It sets memory.oom.group on every slot.
# conda-forge's has the tools but no daemons.
# image: trixie
# init: /lib/systemd/systemd
# timeout: 150

# shellcheck source=tests/guest/lib/neighbours.sh
. /guest/lib/neighbours.sh

cat >/etc/condor/config.d/99-pool.conf <<'END'
use ROLE: Personal
NETWORK_INTERFACE = 127.0.0.1
CONDOR_HOST = 127.0.0.1
UID_DOMAIN = guest
FILESYSTEM_DOMAIN = guest
TRUST_UID_DOMAIN = true
SEC_DEFAULT_AUTHENTICATION_METHODS = FS
ALLOW_DAEMON = *
ALLOW_NEGOTIATOR = *
ALLOW_WRITE = *
ALLOW_ADMINISTRATOR = *
RUNBENCHMARKS = false
NEGOTIATOR_INTERVAL = 2
NEGOTIATOR_CYCLE_DELAY = 1
UPDATE_INTERVAL = 5
SCHEDD_MIN_INTERVAL = 1
MEMORY = 800
CGROUP_MEMORY_LIMIT_POLICY = hard
END

as_pilot() {
	runuser -u pilot -- env -C /home/pilot "$@"
}

queue_is_empty() {
	[[ -z $(condor_q -allusers -af ClusterId) ]]
}

# submit PROGRAM ARGUMENT [SUBMIT_LINE]
submit() {
	queue_is_empty || condor_rm -all >/dev/null
	wait_until 60 queue_is_empty
	rm -f /home/pilot/{output,events}
	printf '%s\n' "executable = /usr/local/bin/$1" "arguments = $2" "request_memory = 384" \
		"should_transfer_files = no" "output = output" "error = errors" "log = events" \
		"${3:-}" queue | as_pilot condor_submit -terse - >/dev/null
}

expect_event() {
	wait_until 60 grep -q "$1" /home/pilot/events || fail "no '$1' in: $(</home/pilot/events)"
}

# pilot_loses_one_payload [cgroups]
pilot_loses_one_payload() {
	submit pilot "${1:-}"
	race_beside small1 small2
	expect_field victim kind condor_slot
	expect_field victim slot slot1_1@guest
	payloads_finish /home/pilot/output
	expect_event 'Normal termination (return value 0)'
}

lone_payload_is_held() {
	submit payload 3
	adopt runaway
	sleep 1
	release runaway
	expect_kernel_kills runaway
	expect_record defer
	expect_event 'gone over cgroup memory limit'
}

the_job_ad_is_a_limit() {
	submit payload 1 'periodic_hold = MemoryUsage > RequestMemory / 2'
	adopt small1
	job_pid small1
	oomward limits --json "$REPLY" >limits.json
	expect_text "$(jq -r '.limits[] | "\(.name) \(.limit_bytes)"' limits.json)" \
		"^PeriodicHold $((192 * MIB)).*memory.max $((384 * MIB))"
}

schedd_answers() {
	condor_q -allusers &>/dev/null
}

trap 'cp -r /var/log/condor .' EXIT
systemctl start condor
agent_start
wait_until 90 schedd_answers
condor_version >version
check processes pilot_loses_one_payload
check cgroups pilot_loses_one_payload cgroups
check lone lone_payload_is_held
check ad the_job_ad_is_a_limit
