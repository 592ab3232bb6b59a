# SPDX-License-Identifier: BSD-2-Clause
# A kernel booted with psi=0: the agent says so, wins races and still sees stalls.
# append: psi=0
# disk: slow 4G iops-total=200

agent_start
expect_degraded psi
check race race_in_slot fast
file_on_disk slow 150
check stall-cgroup squeeze_in_cgroup
check stall-machine squeeze_on_machine
