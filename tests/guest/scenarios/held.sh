# SPDX-License-Identifier: BSD-2-Clause
# The leaker is to blame however it holds its memory, and so are two of them at once.

stage_box() {
	cgroup box max=200M "$@"
	keep service box flat mib=120 as=locked
	settle
}

held_as() {
	stage_box
	start leaker box leak "as=$1" rate=150
	expect_win leaker
}

# Its RSS stays near zero until the swap that the cgroup may use is full.
held_in_swap() {
	[[ $(</proc/swaps) == *zram* ]] || swap_on_zram 1G
	stage_box swap.max=60M
	start leaker box leak as=swapped
	expect_win leaker
	field "$RECORD" victim freed_bytes
	expect_between "its size in MiB" $((REPLY / MIB)) 120 150
}

# Its RSS never moves, and is the same as its parent's, which must live.
held_as_copies() {
	local left
	cgroup box max=200M
	start leaker box cow mib=130 rate=100 gated=1
	stage_changed
	settle
	release leaker
	expect_win leaker
	mapfile left <"$CGROUPS/box/cgroup.procs"
	expect_between "the number of processes left" "${#left[@]}" 1 1
}

two_culprits() {
	stage_box
	start leaker1 box leak rate=100 gated=1
	start leaker2 box leak rate=60 gated=1
	release leaker1 leaker2
	expect_win leaker1 leaker2
}

agent_start
for kind in locked tables memfd shared; do
	check "$kind" held_as "$kind"
done
check swapped held_in_swap
check cow held_as_copies
check two-culprits two_culprits
