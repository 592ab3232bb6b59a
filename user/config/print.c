// SPDX-License-Identifier: BSD-2-Clause
/* Settings written out as a file, to show how one was understood. */
#include <string.h>

#include "config/config.h"
#include "config/keys.h"
#include "config/quantity.h"
#include "config/words.h"

/* A byte that is not text is shown as four. */
#define VALUE_BYTES (8 * CONFIG_LINE_BYTES)

static void add_amount(struct text *text, const struct amount *amount)
{
	if (amount->bytes)
		quantity_add_exact_size(text, amount->bytes);
	else if (amount->percent >= 0.001)
		text_addf(text, "%.9g%%", amount->percent);
	else if (amount->percent > 0)
		text_addf(text, "%f%%", amount->percent);
}

static void add_relief(struct text *text, const struct settings *settings,
		       const struct effects *effects)
{
	if (effects->relief == RELIEF_RECLAIM)
		text_add(text, "reclaim");
	else if (effects->relief == RELIEF_COMMAND)
		words_add_command(text, settings, effects->relief_command);
	else if (effects->relief && sigabbrev_np(effects->relief_signal))
		text_addf(text, "SIG%s", sigabbrev_np(effects->relief_signal));
	else if (effects->relief)
		text_addf(text, "%d", effects->relief_signal);
}

/* Adds nothing if the field is unset, or has no value of that index. */
static void add_value(struct text *text, const struct settings *settings, const struct key *key,
		      const void *field, size_t index)
{
	static const char *const toggles[] = { "", [TOGGLE_NO] = "no", [TOGGLE_YES] = "yes" };
	const struct string_list *list = field;
	const unsigned int *small = field;
	const uint64_t *large = field;

	if (key->kind == KIND_SWITCH)
		text_add(text, *(const bool *)field ? "yes" : "no");
	else if (key->kind == KIND_TOGGLE)
		text_add(text, toggles[*small]);
	else if (key->kind == KIND_CHOICE)
		text_add(text, key->choices[*small] ?: "");
	else if (key->kind == KIND_COUNT)
		text_addf(text, "%u", *small);
	else if (key->kind == KIND_SIZE && *large)
		quantity_add_exact_size(text, *large);
	else if (key->kind == KIND_DURATION && *large >= key->least)
		quantity_add_exact_duration(text, *large);
	else if (key->kind == KIND_AMOUNT)
		add_amount(text, field);
	else if (key->kind == KIND_RELIEF)
		add_relief(text, settings, field);
	else if (key->kind == KIND_COMMAND)
		words_add_command(text, settings, *list);
	else if (key_is_list(key) && index < list->count)
		words_add_value(text, settings_string(settings, *list, index));
}

static void print_section(const struct settings *settings, const struct key *keys,
			  const void *section, FILE *out)
{
	char buffer[VALUE_BYTES];

	for (const struct key *key = keys; key->name; key++) {
		const void *field = key_field(key, section);
		size_t count = key->repeats ? ((const struct string_list *)field)->count : 1;

		for (size_t i = 0; i < count; i++) {
			struct text value = text_in(buffer, sizeof(buffer));

			add_value(&value, settings, key, field, i);
			if (value.length || key->may_be_none)
				fprintf(out, "%s = %s\n", key->name,
					value.length ? buffer : "none");
		}
	}
}

void config_print(const struct settings *settings, FILE *out)
{
	fputs("[agent]\n", out);
	print_section(settings, agent_keys, settings, out);
	for (uint32_t i = 0; i < settings->rule_count; i++) {
		const struct rule *rule = &settings->rules[i];

		fprintf(out, "\n[rule %s]\n", NAME_TEXT(settings_string(settings, rule->name, 0)));
		print_section(settings, rule_keys, rule, out);
	}
}
