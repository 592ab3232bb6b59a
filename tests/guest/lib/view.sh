# SPDX-License-Identifier: BSD-2-Clause
# For the scenarios that look at `top` and `serve`. They load it themselves.

export LANG=C.UTF-8
READER_GID=987

# An agent that starts after this lets the group read its recording.
reader_group() {
	grep -q ^oomward: /etc/group && return
	agent_stop
	echo "oomward:x:$READER_GID:" >>/etc/group
}

# as_user GID COMMAND [ARG]...: that command of oomward, without root.
as_user() {
	setpriv --reuid 1234 --regid "$1" --clear-groups oomward "${@:2}"
}

# expect_refusal PATTERN COMMAND...
expect_refusal() {
	local text status=0
	text=$("${@:2}" 2>&1) || status=$?
	((status == 1)) || fail "${*:2} exited with $status"
	expect_text "$text" "$1"
}

# serve_start [HOST]:PORT: without root. Sets SERVER_PID.
serve_start() {
	setpriv --reuid 1234 --regid "$READER_GID" --clear-groups oomward serve --listen "$1" \
		>"$OUT/serve.out" 2>&1 &
	SERVER_PID=$!
	wait_until 20 grep -qs ^Serving "$OUT/serve.out" || fail "no server: $(<"$OUT/serve.out")"
}

# fetch PORT PATH: prints the body of a successful answer.
fetch() {
	local socket line
	exec {socket}<>"/dev/tcp/127.0.0.1/$1"
	printf 'GET %s HTTP/1.0\r\n\r\n' "$2" >&"$socket"
	read -r -u "$socket" line
	[[ $line == *" 200 "* ]] || fail "$2: $line"
	while read -r -u "$socket" line && [[ $line != $'\r' ]]; do :; done
	cat <&"$socket"
	exec {socket}<&-
}

# terminal_start COLUMNS ROWS COMMAND: in tmux, with a shell that then prints its exit status.
terminal_start() {
	tmux kill-session 2>/dev/null || true
	tmux -u -f /dev/null start-server \; set -s escape-time 0 \; set -s exit-empty off \; \
		set -g status off \; new-session -d -x "$1" -y "$2" "$3; echo exit \$?; sleep 1000"
}

# screen_matches PATTERN: an extended regular expression. Sets SCREEN.
screen_matches() {
	SCREEN=$(tmux capture-pane -p)
	[[ $SCREEN =~ $1 ]]
}

# expect_screen PATTERN [KEY]...: after those keys, soon.
expect_screen() {
	(($# == 1)) || tmux send-keys "${@:2}"
	wait_until 15 screen_matches "$1" || fail "no '$1' in:"$'\n'"$SCREEN"
}

# screenshot NAME: keeps the screen, with its colours.
screenshot() {
	tmux capture-pane -p -e >"$OUT/$1.ansi"
}
