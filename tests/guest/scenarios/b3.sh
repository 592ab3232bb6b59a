# SPDX-License-Identifier: BSD-2-Clause
# A 64 MiB cgroup reads a large file at random on a slow disk, beside an unlimited database.
# disk: slow 4G iops-total=200

constant_pressure() {
	cgroup backup max=64M
	keep database database flat mib=400 as=huge
	start reader1 backup seek path=/mnt/slow/data mib=300 seed=1
	start reader2 backup seek path=/mnt/slow/data mib=300 seed=2
	expect_progress reader1 $((40 * MIB))
	outlast_a_stall
	expect_spared
	expect_counter "$CGROUPS/backup/memory.stat" workingset_refault_file
}

file_on_disk slow 300
agent_start
check pressure constant_pressure
