# SPDX-License-Identifier: BSD-2-Clause
# Address space is not memory, and a huge page that cannot be had is no shortage.

huge_reservation() {
	cgroup box max=100M
	start small box flat mib=10
	start reserver box reserve mib=102400
	sleep 1
	expect_spared
}

failing_huge_pages() {
	local fallbacks
	trap 'echo 1 >/proc/sys/vm/compact_unevictable_allowed' EXIT
	echo 0 >/proc/sys/vm/compact_unevictable_allowed
	room_mib /
	start pins node/pins fragment "mib=$((REPLY * 85 / 100))"
	counter /proc/vmstat thp_fault_fallback
	fallbacks=$REPLY
	start job node/job leak as=huge mib=500
	expect_progress job $((500 * MIB))
	expect_spared
	expect_counter /proc/vmstat thp_fault_fallback "$fallbacks"
}

# The last huge page does not fit under the limit, and small pages do.
huge_page_at_the_limit() {
	cgroup tight max=101M
	start small tight flat mib=1
	start job tight leak as=huge mib=98.5
	expect_progress job $((98 * MIB + MIB / 2))
	expect_spared
	expect_counter "$CGROUPS/tight/memory.events" max
}

agent_start
check reserve huge_reservation
check fragmented failing_huge_pages
check charge huge_page_at_the_limit
