# SPDX-License-Identifier: BSD-2-Clause
# Everything that a scenario can call. A command that fails ends the round, or the scenario.

# shellcheck source=tests/guest/lib/base.sh
. /guest/lib/base.sh
set -eEu
shopt -s nullglob
# shellcheck source=tests/guest/lib/cases.sh
. /guest/lib/cases.sh
# shellcheck source=tests/guest/lib/stage.sh
. /guest/lib/stage.sh
# shellcheck source=tests/guest/lib/jobs.sh
. /guest/lib/jobs.sh
# shellcheck source=tests/guest/lib/agent.sh
. /guest/lib/agent.sh
# shellcheck source=tests/guest/lib/expect.sh
. /guest/lib/expect.sh
# shellcheck source=tests/guest/lib/race.sh
. /guest/lib/race.sh
# shellcheck source=tests/guest/lib/stall.sh
. /guest/lib/stall.sh
trap_errors
cd "$OUT"
