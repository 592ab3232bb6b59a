# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# Commands and options come from --help, so that this file never falls behind.

_oomward() {
	local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} help words
	if ((COMP_CWORD == 1)); then
		words="--help --version $("$1" --help | awk '/^  [a-z]/ { print $1 }')"
	else
		help=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null)
		if [[ $word == -* ]]; then
			words="--help $(grep -oE -- '^ +(-., )?--[a-z-]+' <<<"$help" | grep -oE -- '--.*')"
		elif [[ $previous == --policy ]]; then
			words=$("$1" run --help | sed -nE '/^  --policy /{ s/.*  //; s/,| or//g; p }')
		elif [[ ${help%%$'\n'*} == *PID* && $help != *"  $previous "[A-Z]* ]]; then
			words=$(cd /proc && echo [0-9]*)
		else
			return
		fi
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _oomward oomward
