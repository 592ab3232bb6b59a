# SPDX-License-Identifier: BSD-2-Clause
# Starting and stopping: what is refused, and what is left behind.
# control: none

PINS=/sys/fs/bpf/oomward

# expect_refusal PATTERN COMMAND...
expect_refusal() {
	local message status=0
	message=$(timeout 30 "${@:2}" 2>&1) || status=$?
	((status != 0 && status != 124)) || fail "it ran (status $status): $message"
	expect_text "$message" "$1"
}

unprivileged() {
	local command
	for command in run doctor; do
		expect_refusal 'root|CAP_' setpriv --reuid 1000 --regid 1000 --clear-groups \
			oomward "$command"
	done
}

private_pid_namespace() {
	local command
	for command in run doctor; do
		expect_refusal 'PID namespace' unshare --pid --fork --kill-child --mount-proc \
			oomward "$command"
	done
}

no_btf() {
	expect_refusal BTF unshare --mount sh -c 'mount -t tmpfs none /sys/kernel/btf && oomward run'
}

healthy_machine() {
	expect_text "$(oomward doctor)" BTF
}

second_agent() {
	agent_start
	expect_refusal 'already|another' oomward run
	race_in_slot fast
}

stale_pins() {
	agent_start
	agent_stop KILL
	[[ -e $PINS/tasks ]] || fail "SIGKILL left no pins to replace"
	agent_start
	race_in_slot fast
}

sigterm() {
	local agent status=0
	agent_stop
	oomward run --log "$AGENT_LOG" 2>>"$AGENT_STDERR" &
	agent=$!
	expect_record start
	kill -TERM "$agent"
	wait "$agent" || status=$?
	((status == 0)) || fail "it exited with status $status"
	expect_records 1 stop
	[[ ! -e $PINS/tasks ]] || fail "the pins are still there"
	wait_until 5 no_links || fail "BPF programs are still attached"
}

resident() {
	local pid
	agent_start
	agent_pid
	pid=$REPLY
	expect_between oom_score_adj "$(<"/proc/$pid/oom_score_adj")" -1000 -1000
	expect_text "$(chrt -p "$pid")" SCHED_FIFO
	counter "/proc/$pid/status" VmLck
	((REPLY > 0)) || fail "it is not locked in memory"
}

# The tree of `make install` works from any folder.
moved() {
	agent_stop
	mkdir -p /opt/elsewhere/{bin,libexec}
	mv /usr/bin/oomward /opt/elsewhere/bin/
	mv /usr/libexec/oomward /opt/elsewhere/libexec/
	trap 'mv /opt/elsewhere/bin/oomward /usr/bin/; mv /opt/elsewhere/libexec/oomward /usr/libexec/' EXIT
	PATH=/opt/elsewhere/bin:$PATH agent_start
	race_in_slot fast
}

check unprivileged unprivileged
check pid-namespace private_pid_namespace
check no-btf no_btf
check doctor healthy_machine
check sigterm sigterm
check resident resident
check second second_agent
check stale stale_pins
check moved moved
