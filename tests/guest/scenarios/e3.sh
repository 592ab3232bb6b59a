# SPDX-License-Identifier: BSD-2-Clause
# The victim is in uninterruptible sleep on a frozen filesystem.
# disk: fast 4G

box_has_room() {
	room_mib box
	((REPLY > 60))
}

victim_is_hit() {
	log_has preempt || kernel_has_killed
}

frozen_victim() {
	cgroup box max=200M
	keep service box flat mib=120 as=huge
	settle
	trap 'fsfreeze -u /mnt/fast; jobs_kill "$JOBS/victim.stuck"' EXIT
	fsfreeze -f /mnt/fast
	start victim box leak rate=100 stuck=/mnt/fast/file
	# It cannot die while the filesystem is frozen, so it is no part of the verdicts.
	mv "$JOBS"/victim.{round,stuck}
	wait_until 10 victim_is_hit
	expect_dead
	expect_victims_named victim
	wait_until 5 box_has_room || fail "its memory was not released"
	field "${FOUND[0]}" victim pid
	! process_gone "$REPLY" || fail "the victim was never stuck"

	# The agent must not be waiting for it.
	log_forget
	start runaway box leak
	expect_win runaway
}

mount_disk fast
agent_start
check frozen frozen_victim
