# SPDX-License-Identifier: BSD-2-Clause
# The stage that the races share: a flat service, two small jobs and a runaway.

RUNAWAYS=(slow medium fast huge populate threads)
# What the two small jobs do.
SMALL_LOAD=(flat mib=10)

# bystanders CGROUP SERVICE_MIB
bystanders() {
	keep service "$1/service" flat "mib=$2" as=huge
	keep small1 "$1/small1" "${SMALL_LOAD[@]}"
	keep small2 "$1/small2" "${SMALL_LOAD[@]}"
	settle
}

# A 400 MiB slot, in which the kernel would kill everything.
stage_slot() {
	cgroup slot max=400M oom.group=1
	bystanders slot 220
}

# The same with no limit. The service is the largest process, and so the kernel's choice.
stage_machine() {
	cgroup node oom.group=1
	bystanders node "${1:-560}"
}

# runaway KIND CGROUP DOMAIN: a paced one starts 2.5 s short of DOMAIN's wall, to save time.
runaway() {
	local options=()
	case $1 in
	slow) room_mib "$3" && options=(rate=20 "head=$((REPLY > 50 ? REPLY - 50 : 0))") ;;
	medium) options=(rate=100) ;;
	fast) ;;
	threads) options=(threads=8) ;;
	*) options=("as=$1") ;;
	esac
	start runaway "$2" leak "${options[@]}"
}

# win_in DOMAIN KIND CGROUP
win_in() {
	runaway "$2" "$3" "$1"
	expect_win runaway
	expect_field domain "/${1#/}"
	expect_field trigger wall
}

# race_in_slot KIND
race_in_slot() {
	local hits
	stage_slot
	counter "$CGROUPS/slot/memory.events" max
	hits=$REPLY
	win_in slot "$1" slot/runaway
	counter_exceeds "$CGROUPS/slot/memory.events" max "$hits" || fail "it was killed early"
	field "$RECORD" usage_bytes
	expect_between "the slot's use in MiB" $((REPLY / MIB)) 396 400
}

# race_on_machine KIND
race_on_machine() {
	local available_mib
	stage_machine
	room_mib /
	available_mib=$REPLY
	win_in / "$1" node/runaway
	# Half of the least that earlyoom leaves in this guest; `make bench` compares the two directly.
	field "$RECORD" victim freed_bytes
	expect_between "the unused MiB" $((available_mib - REPLY / MIB)) -1024 25
}

crowd() {
	SMALL_LOAD=(churn mib=6 ms=2)
	keep crowd crowd spawn count=1500
}

crowded_race_in_slot() {
	crowd
	stage_slot
	win_in slot "$1" slot/runaway
}

crowded_race_on_machine() {
	crowd
	stage_machine 480
	win_in / "$1" node/runaway
}
