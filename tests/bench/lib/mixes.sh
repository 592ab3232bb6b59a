# SPDX-License-Identifier: BSD-2-Clause
# Seeded random mixes of jobs. A mix is fixed by SEED and its number; ONLY_MIX repeats just one.
# Sizes are drawn as percentages of the mix's limit.

CULPRITS=(anon huge populate threads locked tables mappings memfd shared robson swarm)
# In percent of the limit a second; 0 is flat out.
RATES=(8 15 30 60 120 0)
# Slots that run side by side.
LANES=4
# What a process costs besides its load: stacks, page tables and its own data.
JOB_OVERHEAD_KIB=400

# draw LEAST MOST: sets REPLY.
draw() {
	REPLY=$(($1 + RANDOM % ($2 - $1 + 1)))
}

# draw_from WORD...
draw_from() {
	draw 1 $#
	REPLY=${!REPLY}
}

toss() {
	draw 0 1
	((REPLY))
}

# bystander NAME LOAD LEAST MOST [OPTION]...: and takes its size from what is left.
bystander() {
	draw "$3" "$4"
	left_kib=$((left_kib - limit_mib * 1024 * REPLY / 100 - JOB_OVERHEAD_KIB))
	start "$1" "$domain/$1" "$2" "mib=$((limit_mib * REPLY))e-2" "${@:5}"
}

bystanders_start() {
	local small
	bystander service flat 25 50 as=huge
	draw 0 3
	for ((small = REPLY; small > 0; small--)); do
		bystander "small$small" flat 2 6
	done
	if toss; then
		draw 50 400
		bystander bursts churn 3 10 "ms=$REPLY"
	fi
	if toss; then
		left_kib=$((left_kib - 2 * JOB_OVERHEAD_KIB))
		start cache "$domain/cache" stream "path=/var/tmp/${JOBS##*/}" ms=15 \
			"mib=$((limit_mib / 2))"
	fi
}

# Its children together would take the limit again, at the rate of the mix.
swarm_start() {
	local each_percent
	draw 2 8
	each_percent=$REPLY
	swarm_size=$((100 / each_percent))
	start culprit "$domain/culprit" spawn gated=1 "count=$swarm_size" \
		"mib=$((limit_mib * each_percent))e-2" "ms=$((1000 * each_percent / (rate ? rate : 400)))"
}

culprit_start() {
	local load=(leak "as=$kind")
	case $kind in
	swarm) swarm_start && return ;;
	threads) load=(leak threads=4) ;;
	robson) load=(robson mib=8) ;;
	esac
	start culprit "$domain/culprit" "${load[@]}" gated=1 "rate=$((limit_mib * rate))e-2"
}

culprit_is_over() {
	job_gone culprit || { [[ $kind == swarm ]] && job_reached culprit "$swarm_size"; }
}

# The last job grows as a culprit would, but stops when the domain is 85 to 98% full.
near_miss() {
	local kib
	draw 2 15
	kib=$((left_kib - limit_mib * 1024 * REPLY / 100 - JOB_OVERHEAD_KIB))
	((kib > 1024)) || kib=1024
	start grower "$domain/grower" leak "mib=$((kib * 1000 / 1024))e-3" \
		"rate=$((limit_mib * rate))e-2"
	wait_until 50 job_reached_or_gone grower $((kib * 1000))
	sleep 1
}

# mix_play ENDING
mix_play() {
	local is_old=0 pause_ds
	[[ $1 == culprit ]] && toss && is_old=1
	((!is_old)) || culprit_start
	bystanders_start
	draw 10 25
	pause_ds=$REPLY
	sleep "$((pause_ds / 10)).$((pause_ds % 10))"
	# A job that fits and has only just grown is the one most easily blamed.
	if toss; then bystander newcomer flat 4 12; fi
	[[ $1 == culprit ]] || { near_miss && return; }
	((is_old)) || culprit_start
	release culprit
	wait_until 50 culprit_is_over || fail "mix $number: the culprit lives"
	# Time for a needless second kill.
	sleep 0.3
}

# Sets REPLY to the names of the dead, less the culprit, with commas.
dead_bystanders() {
	local name dead=''
	job_names
	for name in "${NAMES[@]}"; do
		[[ $name == culprit ]] || job_alive "$name" || dead+=,$name
	done
	REPLY=${dead#,}
}

# mix_run NUMBER ENDING slot|machine: ENDING is "culprit" or "near".
mix_run() {
	local number=$1 domain=mix$1 limit_mib left_kib kind rate swarm_size from_ms kills dead
	RANDOM=$((SEED * 100003 + number))
	# Neighbouring seeds begin alike.
	: $RANDOM $RANDOM $RANDOM
	draw_from "${CULPRITS[@]}" && kind=$REPLY
	draw_from "${RATES[@]}" && rate=$REPLY
	draw 64 128 && limit_mib=$REPLY
	draw 0 1
	cgroup "$domain" "oom.group=$REPLY"
	if [[ $3 == slot ]]; then
		cgroup "$domain" "max=${limit_mib}M"
	else
		# A kernel that has killed the whole mix, and still waits for its memory, would panic.
		keep spare / flat mib=16 adj=-900
		room_mib / && limit_mib=$REPLY
	fi
	left_kib=$((limit_mib * 1024))
	now_ms && from_ms=$REPLY

	mix_play "$2"

	dead_bystanders && dead=$REPLY
	counter "$CGROUPS/$domain/memory.events" oom_kill && kills=$REPLY
	jobs_kill "$JOBS"/*.round
	rm -f "/var/tmp/${JOBS##*/}"
	cgroup_remove_children "$CGROUPS/$domain"
	wait_until 10 rmdir "$CGROUPS/$domain"
	[[ $3 == slot ]] || domain=''
	now_ms
	sample "seed=$SEED mix=$number ending=$2 domain=/$domain kind=$kind rate=$rate" \
		"limit_mib=$limit_mib from_ms=$from_ms to_ms=$REPLY dead=$dead kernel_kills=$kills"
	echo @round
}

# lane NUMBER COMMAND...: in the background, with jobs of its own. lanes_wait collects them.
lane() {
	(
		JOBS+=/lane$1
		mkdir -p "$JOBS"
		[[ -p $JOBS/ready ]] || mkfifo "$JOBS/ready"
		# shellcheck disable=SC2034 # For job_launch.
		exec {ready}<>"$JOBS/ready"
		"${@:2}"
	) &
	lanes+=($!)
}

lanes_wait() {
	local pid
	for pid in "${lanes[@]}"; do
		wait "$pid"
	done
	lanes=()
}

# mixes_from FIRST STEP LAST NEAR_EVERY PLACE
mixes_from() {
	local number endings=(near culprit)
	for ((number = $1; number <= $3; number += $2)); do
		mix_run "$number" "${endings[number % $4 != 0]}" "$5"
	done
}

# mixes_run NEAR_EVERY: MIXES of them. The last tenth have no limit but a machine that is nearly full.
mixes_run() {
	local index last_slot=$((MIXES - MIXES / 10)) first=${ONLY_MIX:-1} last=${ONLY_MIX:-$MIXES}
	echo -1000 >/proc/self/oom_score_adj
	for ((index = 0; index < LANES; index++)); do
		lane "$index" mixes_from $((first + index)) "$LANES" \
			$((last < last_slot ? last : last_slot)) "$1" slot
	done
	lanes_wait
	ballast ballast 144
	mixes_from $((first > last_slot ? first : last_slot + 1)) 1 "$last" "$1" machine
	stop ballast spare
}
