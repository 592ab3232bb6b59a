// SPDX-License-Identifier: BSD-2-Clause
#include "settings/settings.h"

#include <string.h>

const char *const policy_names[POLICY_COUNT] = {
	[POLICY_BLAME] = "blame",   [POLICY_LESSER_EVIL] = "lesser-evil",
	[POLICY_SIZE] = "size",     [POLICY_OVERUSE] = "overuse",
	[POLICY_GROWTH] = "growth", [POLICY_KERNEL] = "kernel",
};

const char *const protection_names[PROTECT_COUNT] = {
	[PROTECT_NO] = "no",
	[PROTECT_LAST] = "last",
	[PROTECT_ALWAYS] = "always",
};

const char *const priority_names[PRIORITY_COUNT] = {
	[PRIORITY_LOW] = "low",
	[PRIORITY_NORMAL] = "normal",
	[PRIORITY_HIGH] = "high",
	[PRIORITY_MAX] = "max",
};

const char *const unit_names[UNIT_COUNT] = {
	[UNIT_PROCESS] = "process", [UNIT_TREE] = "tree", [UNIT_PROCESS_GROUP] = "process-group",
	[UNIT_CGROUP] = "cgroup",   [UNIT_SLOT] = "slot", [UNIT_SWARM] = "swarm",
};

const char *settings_string(const struct settings *settings, struct string_list list, size_t index)
{
	const char *string = settings->strings + list.offset;

	if (index >= list.count)
		return NULL;
	while (index--)
		string += strlen(string) + 1;
	return string;
}

bool amount_is_set(struct amount amount)
{
	return amount.bytes || amount.percent > 0;
}

uint64_t amount_bytes(struct amount amount, uint64_t whole_bytes)
{
	if (amount.bytes)
		return amount.bytes;
	if (amount.percent >= 100)
		return whole_bytes;
	return (uint64_t)((double)whole_bytes * amount.percent / 100);
}
