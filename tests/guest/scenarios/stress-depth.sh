# SPDX-License-Identifier: BSD-2-Clause
# Jobs in cgroups nested 100 deep, with the limit at the top, half way or at the bottom.

# nested LEVELS NAME: sets REPLY to a path.
nested() {
	printf -v REPLY "/$2%.0s" $(seq "$1")
	REPLY=${REPLY#/}
}

# race_deep LIMIT_LEVEL NAME
race_deep() {
	local domain leaf
	stage_clear
	nested "$1" "$2" && domain=$REPLY
	nested 99 "$2" && leaf=$REPLY
	cgroup "$domain" max=100M oom.group=1
	bystanders "$leaf" 50
	runaway fast "$leaf/runaway"
	expect_win runaway
}

agent_start
check top race_deep 1 n
check middle race_deep 50 n
check bottom race_deep 99 n
check long-path race_deep 50 a-name-that-makes-the-path-3k
