// SPDX-License-Identifier: BSD-2-Clause
#include "policy/job.h"

const char *const shield_names[SHIELD_COUNT] = {
	[SHIELD_NONE] = "none",
	[SHIELD_INIT] = "init",
	[SHIELD_AGENT] = "agent",
	[SHIELD_SUPERVISOR] = "supervisor",
	[SHIELD_UNKILLABLE] = "oom_score_adj",
	[SHIELD_OMIT] = "oomd_omit",
	[SHIELD_AVOID] = "oomd_avoid",
	[SHIELD_GUARANTEED] = "guaranteed",
	[SHIELD_RESERVED] = "reserved",
	[SHIELD_RULE_LAST] = "rule_last",
	[SHIELD_RULE_ALWAYS] = "rule_always",
	[SHIELD_UNLISTED] = "unlisted",
	[SHIELD_TOO_SMALL] = "too_small",
};

const char *const tier_names[TIER_COUNT] = {
	[TIER_NORMAL] = "normal",
	[TIER_LAST_RESORT] = "last_resort",
	[TIER_NEVER] = "never",
};

enum tier shield_tier(enum shield shield)
{
	switch (shield) {
	case SHIELD_NONE:
		return TIER_NORMAL;
	case SHIELD_AVOID:
	case SHIELD_GUARANTEED:
	case SHIELD_RESERVED:
	case SHIELD_RULE_LAST:
		return TIER_LAST_RESORT;
	default:
		return TIER_NEVER;
	}
}
