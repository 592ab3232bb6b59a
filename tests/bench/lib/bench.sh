# SPDX-License-Identifier: BSD-2-Clause
# What the benchmarks share, on top of the scenarios' library.

# sample NAME=VALUE...: one measurement, for score.py.
sample() {
	echo "$*" >>"$OUT/samples"
}

# crowd_in_cgroups NAME TASKS CGROUPS: idle processes, spread over limited cgroups.
crowd_in_cgroups() {
	local group
	job_alive "$1" && return
	for ((group = 1; group <= $3; group++)); do
		cgroup "$1/$group" max=64M
	done
	keep "$1" / spawn "count=$2" "groups=$3" "path=$CGROUPS/$1"
}

# await_end NAME [STEP_S]: looks seldom, so as not to disturb what is being timed.
await_end() {
	local REPLY
	job_pid "$1"
	until process_gone "$REPLY"; do sleep "${2:-0.2}"; done
}

# ballast NAME ROOM_MIB: leaves so little of the machine that a round is short.
ballast() {
	job_alive "$1" && return
	room_mib /
	keep "$1" ballast flat "mib=$((REPLY - $2))" as=huge adj=-1000
}
