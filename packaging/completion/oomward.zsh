#compdef oomward
# SPDX-License-Identifier: BSD-2-Clause
# Commands and options come from --help, so that this file never falls behind.

local -a listed
local help

if (( CURRENT == 2 )); then
	listed=(${(f)"$($words[1] --help | sed -nE 's/^  ([a-z]+) +/\1:/p')"})
	_describe command listed
	return
fi
help=$($words[1] $words[2] --help 2>/dev/null)
if [[ $PREFIX == -* ]]; then
	listed=(${(f)"$(sed -nE 's/^ +(-., )?(--[a-z-]+)( [^ ]+)? +/\2:/p' <<<$help)"})
	_describe option listed
elif [[ ${help%%$'\n'*} == *PID* && $help != *"  $words[CURRENT - 1] "[A-Z]* ]]; then
	_pids
else
	_files
fi
