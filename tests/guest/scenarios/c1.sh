# SPDX-License-Identifier: BSD-2-Clause
# A server rereads a mapped file from a slow disk. A leaker squeezes out its cache and stops just
# short of the wall. The leaker must die within 10 s, not the server that does the faulting.
# disk: slow 4G iops-total=200

file_on_disk slow 150
agent_start
check cgroup squeeze_in_cgroup
check machine squeeze_on_machine
