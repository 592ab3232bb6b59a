# SPDX-License-Identifier: BSD-2-Clause
# A user with a delegated cgroup runs it into its wall in a loop, and tries to exempt a hog.

USER_ID=1000

delegate() {
	cgroup "$@"
	chown -R "$USER_ID" "$CGROUPS/$1"
}

hit_the_wall_for_ever() {
	while :; do
		workload leak "cgroup=$CGROUPS/user/loop" "uid=$USER_ID" || true
	done &>/dev/null
}

others_are_served() {
	# Some of the user's own walls may be left to the kernel.
	local KILL_COUNTER=$CGROUPS/slot/memory.events loop
	delegate user/loop max=8M
	keep companion user/loop flat mib=1 "uid=$USER_ID" adj=-1000
	stage_slot
	round_begin
	set -m
	hit_the_wall_for_ever &
	loop=$!
	set +m
	disown
	echo "$loop $loop" >"$JOBS/loop.round"
	wait_until 10 counter_exceeds "$CGROUPS/user/loop/memory.events" max 200
	runaway fast slot/runaway slot
	expect_dead runaway
	expect_records 1 preempt '"domain":"/slot"'
}

hog_is_no_supervisor() {
	cp /usr/local/bin/workload /tmp/slurmstepd
	delegate user/hog
	setpriv --reuid "$USER_ID" setfattr -n user.oomd_omit -v 1 "$CGROUPS/user/hog"
	stage_machine
	WORKLOAD=/tmp/slurmstepd start slurmstepd user/hog leak "uid=$USER_ID"
	expect_win slurmstepd
}

agent_start
check loop others_are_served
check impostor hog_is_no_supervisor
