# SPDX-License-Identifier: BSD-2-Clause
# For scenarios whose jobs are started by a batch system or a container runtime.

# adopt NAME...: makes jobs of this round out of the workloads of these names, once they run.
adopt() {
	local name pid
	for name; do
		wait_until 60 pgrep -x "$name" >/dev/null || fail "$name never started"
		pid=$(pgrep -x "$name")
		echo "$pid $pid" >"$JOBS/$name.round"
	done
}

# job_holds NAME MIB
job_holds() {
	job_pid "$1" && counter "/proc/$REPLY/status" VmRSS && ((REPLY / 1024 >= $2))
}

# race_beside NAME...: adopts these, a service and a runaway, which it lets go once the rest lie still.
race_beside() {
	adopt "$@" service runaway
	wait_until 30 job_holds service 220 || fail "the service never reached its size"
	stage_changed
	settle
	release runaway
	expect_win runaway
	# Their supervisor might end the others once it learns of the death.
	sleep 3
	expect_dead runaway
}

# payloads_finish OUTPUT: the bystanders end by themselves, and their pilot sees how each ended.
payloads_finish() {
	job_signal TERM service small1 small2
	wait_until 30 grep -q 'pilot ends' "$1" || fail "the pilot did not finish: $(<"$1")"
	expect_text "$(<"$1")" 'service 0.small1 0.small2 0.runaway 137'
}

# expect_metrics: from `oomward serve` on its default address, about the running agent.
expect_metrics() {
	wait_until 30 curl -fs -o metrics http://127.0.0.1:9477/metrics || fail "nothing is served"
	grep -qx 'oomward_agent_up 1' metrics || fail "the server does not see the agent"
}

cat >/usr/local/bin/payload <<'END'
#!/bin/bash
# payload NUMBER [OPTION]...
loads=('flat name=service mib=220' 'flat name=small1 mib=10' 'flat name=small2 mib=10'
	'leak name=runaway gated=1')
exec /usr/local/bin/workload ${loads[$1]} on-term=1 "adj=$(</proc/self/oom_score_adj)" "${@:2}" \
	>/dev/null
END

cat >/usr/local/bin/pilot <<'END'
#!/bin/bash
# pilot [cgroups]: runs the four payloads, each in a child cgroup of its own if asked.
names=(service small1 small2 runaway)
own=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)
if [[ $1 ]]; then
	mkdir "$own/pilot" && echo $$ >"$own/pilot/cgroup.procs" &&
		echo +memory >"$own/cgroup.subtree_control" || exit
fi
for i in "${!names[@]}"; do
	[[ $1 ]] && mkdir "$own/payload$i"
	/usr/local/bin/payload "$i" ${1:+"cgroup=$own/payload$i"} &
	pids[i]=$!
done
for i in "${!names[@]}"; do
	wait "${pids[i]}" 2>/dev/null
	echo "${names[i]} $?"
done
echo "pilot ends"
END
chmod +x /usr/local/bin/{payload,pilot}
# systemd has taken the name from the image, which has that of the machine that built it.
echo guest >/proc/sys/kernel/hostname
echo '127.0.0.1 guest localhost' >/etc/hosts
# The C library resolves no name for these daemons while the only address is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
