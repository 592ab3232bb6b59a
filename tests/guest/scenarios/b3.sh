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

# The cgroup is squeezed and the reader always waits, but for pages that it never had.
first_pass() {
	cgroup box max=200M
	keep service box/service flat mib=185 as=huge
	rm /mnt/slow/data
	file_on_disk slow 300
	start reader box/reader scan path=/mnt/slow/data mib=300
	expect_progress reader $((300 * MIB))
	expect_spared
	expect_counter "$CGROUPS/box/memory.stat" pgmajfault
}

file_on_disk slow 300
agent_start
check pressure constant_pressure
check first-pass first_pass
