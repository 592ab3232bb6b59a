# SPDX-License-Identifier: BSD-2-Clause
# The victim has many mappings and is slow to tear down, while a neighbour keeps allocating.

slow_teardown() {
	cgroup box max=500M
	keep neighbour box churn mib=16
	start victim box leak as=mappings
	expect_win victim
	sleep 0.5
	expect_win victim
}

# No reaper can free these, and the victim has little CPU of its own to do it with.
unreapable() {
	cgroup box max=200M
	keep service box/service flat mib=100 as=huge
	keep neighbour box/neighbour churn mib=16
	settle
	start victim box/victim leak "as=$1" gated=1
	job_pid victim
	chrt --idle --pid 0 "$REPLY"
	release victim
	expect_win victim
	sleep 0.5
	expect_win victim
}

# The record of the kill needs a page of cache before there is one.
log_at_the_wall() {
	cgroup box max=200M
	cgroup box/agent
	keep service box/service flat mib=100 as=huge
	settle
	if with_agent; then
		agent_pid
		agent=$REPLY
		echo "$agent" >"$CGROUPS/box/agent/cgroup.procs"
		trap 'echo "$agent" >"$CGROUPS/cgroup.procs"' EXIT
	fi
	start victim box/victim leak as=tables gated=1
	sync
	echo 1 >/proc/sys/vm/drop_caches
	release victim
	expect_win victim
}

agent_start
check one-kill slow_teardown
for kind in memfd tables; do
	check "$kind" unreapable "$kind"
done
check own-log log_at_the_wall
