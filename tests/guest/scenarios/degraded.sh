# SPDX-License-Identifier: BSD-2-Clause
# Without fentry, or without PSI, the agent says so and still wins.
# disk: slow 4G iops-total=200

without() {
	agent_start --without "$1"
	expect_degraded "$1"
	log_forget
	"${@:2}"
}

in_slot() {
	without fentry race_in_slot "$1"
}

on_machine() {
	without fentry race_on_machine "$1"
}

stalled() {
	file_on_disk slow 150
	without psi squeeze_in_cgroup
}

for kind in "${RUNAWAYS[@]}"; do
	check "fentry-$kind" in_slot "$kind"
done
check fentry-machine on_machine fast
check psi-stall stalled
