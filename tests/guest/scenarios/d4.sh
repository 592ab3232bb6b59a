# SPDX-License-Identifier: BSD-2-Clause
# A build starts a 20 MiB child every 200 ms beside a 250 MiB desktop. So does a swarm of tiny ones.

# build_beside_desktop DESKTOP_CGROUP BUILD_CGROUP CHILDREN OPTION...
build_beside_desktop() {
	cgroup box max=360M
	keep desktop "$1" flat mib=250 as=huge
	settle
	start build "$2" spawn "count=$3" "${@:4}"
	wait_until 40 job_reached_or_gone build "$3"
	stop build
	expect_dead
	expect_record preempt
	expect_victims_named build
}

one_cgroup() {
	build_beside_desktop box box "$@"
}

two_cgroups() {
	build_beside_desktop box/desktop box/build "$@"
}

agent_start
check one-cgroup one_cgroup 12 mib=20 ms=200
check swarm one_cgroup 260 mib=0.5 ms=5
check two-cgroups two_cgroups 12 mib=20 ms=200
