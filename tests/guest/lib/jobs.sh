# SPDX-License-Identifier: BSD-2-Clause
# Jobs are runs of the workload program, known by a name. Each has files in $JOBS, since they must
# outlast the subshell of a round: NAME.round or NAME.kept holds its pid and its process group.

JOBS=/run/jobs
mkdir -p "$JOBS"
[[ -p $JOBS/ready ]] || mkfifo "$JOBS/ready"
exec {ready}<>"$JOBS/ready"

# job_launch LIFE NAME CGROUP LOAD [OPTION]...
job_launch() {
	local life=$1 name=$2 path=$3 load=$4 word pid place=()
	shift 4
	[[ $path == / ]] || { cgroup "$path" && place=("cgroup=$CGROUPS/$path"); }
	# A process group of its own, as a job from a terminal has.
	set -m
	"${WORKLOAD:-workload}" "$load" "name=$name" "progress=$JOBS/$name.progress" "${place[@]}" \
		"$@" 1>&"$ready" 2>"$JOBS/$name.stderr" &
	set +m
	disown
	if ! read -r -t 50 -u "$ready" word pid || [[ $word != ready ]]; then
		fail "$name did not start: $(<"$JOBS/$name.stderr")"
	fi
	echo "$pid $!" >"$JOBS/$name.$life"
}

# start NAME CGROUP LOAD [OPTION]...: a job for this round. Returns once its load is in place.
start() {
	job_launch round "$@"
}

# keep NAME CGROUP LOAD [OPTION]...: a bystander that later rounds use again while it lives.
keep() {
	job_alive "$1" && return
	job_launch kept "$@"
	stage_changed
}

stage_changed() {
	now_ms
	echo "$REPLY" >"$JOBS/changed"
}

# settle [SECONDS]: waits until every kept job has been flat for that long.
settle() {
	local left_ms
	now_ms
	left_ms=$(($(<"$JOBS/changed") + ${1:-2} * 1000 - REPLY))
	if with_agent && ((left_ms > 0)); then
		printf -v left_ms %04d "$left_ms"
		sleep "${left_ms%???}.${left_ms: -3}"
	fi
}

# job_pid NAME: sets REPLY.
job_pid() {
	local file
	for file in "$JOBS/$1".{round,kept}; do
		[[ -s $file ]] && read -r REPLY _ <"$file" && return
	done
	return 1
}

# job_signal SIGNAL NAME...
job_signal() {
	local name
	for name in "${@:2}"; do
		job_pid "$name"
		kill "-$1" "$REPLY"
	done
}

# release NAME...: lets jobs go that were started with gated=1.
release() {
	job_signal USR2 "$@"
}

# job_progress NAME: sets REPLY and REPLY2 to the load's two figures.
job_progress() {
	# shellcheck disable=SC2034 # For the caller.
	read -r REPLY REPLY2 <"$JOBS/$1.progress"
}

# job_reached NAME NUMBER
job_reached() {
	job_progress "$1"
	((REPLY >= $2))
}

job_reached_or_gone() {
	job_reached "$@" || job_gone "$1"
}

# process_stat PID: sets STAT[N] to field N of proc_pid_stat(5), from the third on.
process_stat() {
	local text=''
	{ IFS= read -r -d '' text <"/proc/$1/stat"; } 2>/dev/null || [[ $text ]] || return 1
	# shellcheck disable=SC2206 # Numbers and one letter.
	STAT=(- - - ${text##*) })
}

# It has let go of its memory. A zombie with several threads has only lost its main one.
process_gone() {
	! process_stat "$1" || [[ ${STAT[3]} == [ZX] && ${STAT[20]} -le 1 ]]
}

# It is not gone, not exiting (flag 4), and has no SIGKILL pending (bit 8).
process_alive() {
	! process_gone "$1" && ((!(STAT[31] & 256) && (!(STAT[9] & 4) || STAT[20] > 1)))
}

job_alive() {
	job_pid "$1" && process_alive "$REPLY"
}

job_gone() {
	! job_pid "$1" || process_gone "$REPLY"
}

# Sets NAMES to those of all jobs.
job_names() {
	local file
	NAMES=()
	for file in "$JOBS"/*.round "$JOBS"/*.kept; do
		[[ -s $file ]] || continue
		file=${file##*/}
		NAMES+=("${file%.*}")
	done
}

group_gone() {
	! kill -0 -- "-$1" 2>/dev/null
}

# jobs_kill FILE...
jobs_kill() {
	local file group groups=()
	for file; do
		[[ -s $file ]] || continue
		read -r _ group <"$file"
		: >"$file"
		kill -KILL -- "-$group" 2>/dev/null && groups+=("$group")
	done
	for group in "${groups[@]}"; do
		wait_until 30 group_gone "$group"
	done
}

# stop NAME...: ends jobs, and all their processes, without counting that as a death.
stop() {
	local name
	for name; do
		jobs_kill "$JOBS/$name".{round,kept}
	done
}
