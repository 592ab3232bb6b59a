# SPDX-License-Identifier: BSD-2-Clause
# A 2 MiB process fills tmpfs. If it has already exited, no kill would help.

writer_lives() {
	rm -f /dev/shm/fill
	cgroup box max=200M
	keep service box flat mib=100 as=huge
	settle
	start writer box leak as=file path=/dev/shm/fill
	expect_win writer
}

writer_lives_on_machine() {
	rm -f /dev/shm/fill
	keep service node/service flat mib=560 as=huge
	settle
	# The file goes with its writer, or the full machine would leave no room to judge the round.
	exec {file}<>/dev/shm/fill
	rm /dev/shm/fill
	start writer node/writer leak as=file "path=/dev/fd/$file" gated=1
	exec {file}<&-
	release writer
	expect_win writer
}

writer_has_exited() {
	rm -f /dev/shm/fill
	cgroup box max=200M
	start small1 box flat mib=0.5
	start small2 box leak mib=2 gated=1
	start writer box leak as=file path=/dev/shm/fill mib=198 "then=exit"
	wait_until 20 job_gone writer
	release small2
	expect_kernel_kills small2
	expect_record no_victim
	expect_field reason tmpfs
}

agent_start
check writer writer_lives
check machine writer_lives_on_machine
check exited writer_has_exited
