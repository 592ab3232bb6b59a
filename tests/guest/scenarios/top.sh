# SPDX-License-Identifier: BSD-2-Clause
# tmux drives `oomward top`.
# control: none

# shellcheck source=tests/guest/lib/view.sh
. /guest/lib/view.sh

LINE=$'[^\n]*\n'
TOP='oomward top --interval 500ms'
COLOUR=$'\e''\[([0-9]+;)*3[0-7]m'

stage() {
	agent_start
	cgroup web max=100M
	keep server web/server flat mib=30
	stage_slot
}

keys_select_sort_and_explain() {
	stage
	terminal_start 80 24 "$TOP"
	expect_screen ">${LINE%?}/slot${LINE}.*Jobs of /slot in kill order"
	expect_screen "Jobs of /web${LINE}${LINE} +1 +[0-9]+ server +30 MiB" Down
	expect_screen 'Jobs of the machine' Up Up
	expect_screen "Jobs of /slot by size${LINE}${LINE}[ 0-9]+ service " Escape s
	expect_screen "by age${LINE}${LINE}[ 0-9]+ service ${LINE}[ 0-9]+ small1 " s s s
	expect_screen '\(small1\).*Domain +/slot.*Badness.*Esc back' Tab Down Enter
	screenshot explain
	expect_screen 'Regions.*Esc back' NPage
	expect_screen 'Jobs of /slot.*Enter explain' Escape
	expect_screen 'exit 0' q
}

a_leak_is_seen_and_so_is_its_end() {
	stage
	terminal_start 80 24 "$TOP"
	expect_screen 'Jobs of /slot'
	start runaway slot/runaway leak head=100 rate=8
	expect_screen "[0-9] s  /slot.* 1 +[0-9]+ runaway "
	screenshot narrow
	tmux resize-window -x 132 -y 36
	expect_screen 'PROCS'
	screenshot wide
	expect_win runaway
	expect_screen "Latest events${LINE}[0-9:]+ killed runaway"
	tmux resize-window -x 20 -y 4
	expect_screen '^oomward on guest'
	tmux resize-window -x 80 -y 24
	expect_screen 'FAULT/S +AGE BADNESS.*killed runaway.*q quit$'
	screenshot killed
	[[ $(<"$OUT/killed.ansi") =~ $COLOUR ]] || fail "there is no colour"
}

plain_terminals_and_pipes() {
	stage
	terminal_start 80 24 "NO_COLOR=1 LANG=C $TOP web"
	expect_screen '####\.+ .*Jobs of /web'
	screenshot plain
	[[ ! $(<"$OUT/plain.ansi") =~ $COLOUR ]] || fail "there is colour despite NO_COLOR"
	expect_screen '^exit [0-9]+$' C-c
	terminal_start 80 24 "TERM=dumb $TOP"
	expect_screen 'try TERM=xterm.*exit 1'
	oomward top >"$OUT/piped"
	expect_text "$(<"$OUT/piped")" "^oomward on guest[^"$'\e'"]*service[^"$'\e'"]*\$"
}

the_agent_restarts_under_it() {
	local top
	stage
	terminal_start 80 24 "trap '' HUP; $TOP"
	expect_screen 'enforcing'
	agent_stop KILL
	expect_screen 'Waiting: no agent'
	agent_start
	expect_screen 'enforcing.*Jobs of /slot'
	top=$(pgrep -fx "$TOP")
	tmux kill-session
	wait_until 5 process_gone "$top" || fail "top outlives its terminal"
}

agent_start
check keys keys_select_sort_and_explain
check leak a_leak_is_seen_and_so_is_its_end
check plain plain_terminals_and_pipes
check restart the_agent_restarts_under_it
