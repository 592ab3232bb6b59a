# SPDX-License-Identifier: BSD-2-Clause
# The longest turn of a bystander that takes 64 KiB every millisecond, while a runaway dies.
# The runaway is the largest process and there is no group kill, so the kernel picks it too.
# memory: 512
# file: tests/bench/lib:/guest/bench

# shellcheck source=tests/bench/lib/bench.sh
. /guest/bench/bench.sh

# incident SUBJECT DOMAIN
incident() {
	local options=()
	[[ $2 == machine ]] || cgroup slot max=100M
	# The emulator's own jitter: a job of the same speed that ends in time.
	[[ $1 != calm ]] || options=(mib=80 then=exit)
	start runaway "$2/runaway" leak gated=1 "${options[@]}"
	start bystander "$2/bystander" tick mib=0.0625 ms=1 gated=1
	release bystander runaway
	await_end runaway 0.5
	sleep 0.1
	job_alive bystander || fail "the bystander died"
	job_progress bystander
	sample "subject=$1" "domain=$2" "us=$REPLY2"
}

for subject in calm kernel oomward; do
	[[ $subject != oomward ]] || agent_start
	for domain in slot machine; do
		check "$subject-$domain" incident "$subject" "$domain"
	done
done
