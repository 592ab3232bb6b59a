# SPDX-License-Identifier: BSD-2-Clause
# The log, the flight recorder and `oomward top`.

AGENT_SOURCES += $(filter-out $(AGENT_SOURCES),$(call sources_in,schema))
