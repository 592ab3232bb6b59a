# SPDX-License-Identifier: BSD-2-Clause
# What the agent adds to everyday work. This guest's clock counts instructions, one a nanosecond.
# cpus: 1
# memory: 512
# timeout: 300
# qemu: -icount shift=0,sleep=off
# file: tests/bench/lib:/guest/bench

# shellcheck source=tests/bench/lib/bench.sh
. /guest/bench/bench.sh

# cost SUBJECT LOAD LIMIT [OPTION]...
cost() {
	cgroup "$2" "max=$3"
	# Each round starts with none of the file cached, and with the last one's clean-up done.
	dd if=/var/tmp/holes iflag=nocache count=0 status=none
	sleep 2
	# The shell sleeps in wait, and so adds nothing.
	workload "$2" "cgroup=$CGROUPS/$2" progress=/run/jobs/cost.progress "${@:4}" >/dev/null
	job_progress cost
	sample "subject=$1" "load=$2" "steps=$REPLY" "instructions=$REPLY2"
}

# Holes fill the page cache like any data, with no wait for a disk.
truncate -s 256M /var/tmp/holes
# The kernel goes on starting up for a while.
sleep 30
for subject in kernel oomward; do
	[[ $subject != oomward ]] || { agent_start && sleep 5; }
	check "$subject-faults" cost "$subject" faults 256M mib=128
	check "$subject-forks" cost "$subject" forks 256M count=1000
	check "$subject-reads" cost "$subject" reads 32M mib=256 path=/var/tmp/holes
done
