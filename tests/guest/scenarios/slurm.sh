# SPDX-License-Identifier: BSD-2-Clause
# Debian's Slurm on one node, with memory limits through cgroup v2.
# image: node
# init: /lib/systemd/systemd
# timeout: 120

# shellcheck source=tests/guest/lib/neighbours.sh
. /guest/lib/neighbours.sh

cat >/etc/slurm/slurm.conf <<'END'
ClusterName=test
SlurmctldHost=guest
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
SlurmctldPidFile=/run/slurmctld.pid
SlurmdPidFile=/run/slurmd.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
PrologFlags=Contain
MpiDefault=none
NodeName=guest CPUs=4 RealMemory=800
PartitionName=all Nodes=guest Default=YES
END
printf '%s\n' ConstrainRAMSpace=yes ConstrainSwapSpace=yes >/etc/slurm/cgroup.conf

# submit COMMAND: sets JOB.
submit() {
	JOB=$(runuser -u alice -- sbatch --parsable --mem=400 --ntasks=4 --chdir=/home/alice \
		--output=output --wrap "$1")
}

job_is() {
	[[ $(squeue --noheader --states=all --jobs="$JOB" --format=%T) == "$1" ]]
}

expect_state() {
	wait_until 30 job_is "$1" || fail "the job is not $1: $(squeue --states=all)"
}

queue_is_empty() {
	[[ -z $(squeue --noheader) ]]
}

clear_queue() {
	scancel --signal=KILL --user=alice
	wait_until 60 queue_is_empty
	rm -f /home/alice/output
}

pilot_loses_one_payload() {
	clear_queue
	submit /usr/local/bin/pilot
	race_beside small1 small2
	expect_field victim job "$JOB"
	expect_field victim step batch
	payloads_finish /home/alice/output
	expect_state COMPLETED
}

step_loses_one_task() {
	clear_queue
	# shellcheck disable=SC2016 # Each task expands it.
	submit 'srun --wait=0 sh -c "exec /usr/local/bin/payload \$SLURM_PROCID"; echo "srun $?"'
	race_beside small1 small2
	expect_field victim step 0
	job_signal TERM service small1 small2
	expect_state COMPLETED
	expect_text "$(</home/alice/output)" 'task 3: Killed.*srun 137$'
	expect_text "$(grep -c 'clean exit' /home/alice/output)" '^3$'
}

lone_payload_is_out_of_memory() {
	clear_queue
	submit '/usr/local/bin/payload 3; exit $?'
	adopt runaway
	sleep 1
	release runaway
	expect_kernel_kills runaway
	expect_record defer
	expect_state OUT_OF_MEMORY
}

systemctl start munge slurmctld slurmd
agent_start
check pilot pilot_loses_one_payload
check tasks step_loses_one_task
check lone lone_payload_is_out_of_memory
