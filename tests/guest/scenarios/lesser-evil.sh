# SPDX-License-Identifier: BSD-2-Clause
# The experiment of the Lesser Evil paper, with processes: a server with one for each request, in a
# 120 MiB group-killed cgroup, with 90 MiB declared. Only the largest requests may fail.

overloaded_server() {
	local kib served failed
	cgroup box max=120M oom.group=1
	agent_configure <<-END
		[rule server]
		cgroup = /box
		limit = 90M
		policy = $1

		[rule requests]
		name = request
		unit = process
		only = yes
	END
	start server box server count=300 ms=20 "seed=$ROUND"
	wait_until 40 job_gone server
	FLAW=''
	[[ -s $JOBS/server.stderr ]] || FLAW='the server died'
	verdict
	expect_dead server
	while read -r kib served failed; do
		echo "  $1: $kib KiB requests: $served served, $failed failed"
		((served > 0)) || fail "no request of $kib KiB was served"
		(((failed > 0) == (kib == 16384))) || fail "$failed requests of $kib KiB failed"
	done <"$JOBS/server.stderr"
}

check lesser-evil overloaded_server lesser-evil
check blame overloaded_server blame
