/* SPDX-License-Identifier: BSD-2-Clause */
/* Every key: its name, the kind of value it takes, and where that goes. */
#pragma once

#include "base/text.h"
#include "settings/settings.h"

#define CONFIG_LINE_BYTES 4096

enum key_kind {
	KIND_SWITCH,
	KIND_TOGGLE,
	KIND_CHOICE,
	KIND_COUNT,
	KIND_SIZE,
	KIND_AMOUNT,
	KIND_DURATION,
	KIND_RELIEF,
	/* From here on the field is a string list. */
	KIND_COMMAND,
	KIND_LABEL,
	KIND_PATH,
	KIND_CGROUP,
	/* From here on the key is a matcher. */
	KIND_CGROUP_PATTERN,
	KIND_USER,
	KIND_NAME_PATTERN,
	KIND_EXECUTABLE_PATTERN,
	KIND_ARGUMENT_PATTERN
};

struct key {
	const char *name;
	size_t offset;              /* in struct settings or struct rule */
	const char *alias;          /* another name that people give it */
	const char *const *choices; /* from index 1 to `most` */
	uint64_t least, most;       /* a `most` of 0 is no bound */
	enum key_kind kind;
	bool repeats;
	bool may_be_none;
	bool may_be_output; /* "-" is standard output, not a relative path */
};

/* Each ends with a nameless key, and has fewer than KEYS_MAX. */
#define KEYS_MAX 32
extern const struct key agent_keys[];
extern const struct key rule_keys[];

/* Returns NULL, and says what may have been meant, if `keys` has no such name. */
const struct key *key_find(const struct key *keys, const char *name, struct text *problem);

static inline bool key_is_list(const struct key *key)
{
	return key->kind >= KIND_COMMAND;
}

static inline bool key_is_matcher(const struct key *key)
{
	return key->kind >= KIND_CGROUP_PATTERN;
}

/* `section` is the settings or the rule that the key belongs to. */
static inline void *key_field(const struct key *key, const void *section)
{
	return (char *)section + key->offset;
}
