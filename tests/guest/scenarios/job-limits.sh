# SPDX-License-Identifier: BSD-2-Clause
# Limits that a job brings with it: an HTCondor job ad, and RLIMIT_RSS.

SLOT=system.slice/htcondor/_var_lib_condor_execute_slot1_1@guest
USER_ID=1234
ENFORCE=$'[rule jobs]\n'"user = $USER_ID"$'\nenforce-job-limit = yes'

# write_ad FILE MIB
write_ad() {
	echo "PeriodicRemove = JobStatus == 2 && MemoryUsage > $2" >"$1"
	chown "$USER_ID" "$1"
	chmod 600 "$1"
}

# A slot without a limit of the kernel's, in the layout of HTCondor 24.8 and later.
overrun_the_ad() {
	local scope=$SLOT.slice/${SLOT##*/}.scope
	write_ad /tmp/job.ad 100
	start outsider system.slice/htcondor/_execute_slot1_2@guest flat mib=120 as=huge "uid=$USER_ID"
	export _CONDOR_JOB_AD=/tmp/job.ad
	keep service "$scope/service" flat mib=60 as=huge "uid=$USER_ID"
	settle
	start leaker "$scope/leaker" leak mib=70 rate=40 "uid=$USER_ID"
}

ad_warns() {
	agent_configure <<<''
	overrun_the_ad
	expect_record warn "\"limit_bytes\":$((100 * MIB))"
	expect_progress leaker $((70 * MIB))
	expect_spared
}

ad_is_enforced() {
	agent_configure <<<"$ENFORCE"
	overrun_the_ad
	WITHIN=6 expect_win leaker
	expect_field trigger limit
	expect_field limit_bytes $((100 * MIB))
}

# The limit is the process's own, so in a slot too it must not count its neighbour's memory.
overrun_the_rlimit() {
	start service "$SLOT" flat mib=60 as=huge "uid=$USER_ID"
	ulimit -m $((50 * 1024))
	start fits "$SLOT" flat mib=40 "uid=$USER_ID"
	start leaker "$SLOT" leak mib=70 rate=80 "uid=$USER_ID"
}

rlimit_warns() {
	agent_configure <<<''
	overrun_the_rlimit
	expect_record warn '"reason":"rlimit"'
	expect_field limit_bytes $((50 * MIB))
	expect_progress leaker $((70 * MIB))
	expect_spared
}

rlimit_is_enforced() {
	agent_configure <<<"$ENFORCE"
	overrun_the_rlimit
	WITHIN=6 expect_win leaker
	expect_field trigger limit
	expect_field limit_bytes $((50 * MIB))
}

all_are_listed() {
	cgroup outer max=300M
	cgroup outer/inner high=200M swap.max=0
	write_ad /tmp/job.ad 100
	ulimit -m $((150 * 1024))
	_CONDOR_JOB_AD=/tmp/job.ad start job outer/inner flat mib=10 "uid=$USER_ID"
	job_pid job
	expect_text "$(oomward limits "$REPLY" | tee listed)" \
		'first +100.*PeriodicRemove.*RLIMIT_RSS.*high on /outer/inner.*max on /outer.*MemTotal.*swap'
}

check ad-warns ad_warns
check rlimit-warns rlimit_warns
check ad ad_is_enforced
check rlimit rlimit_is_enforced
check listed all_are_listed
