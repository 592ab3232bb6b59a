// SPDX-License-Identifier: BSD-2-Clause
/* The reader's machine seldom has the locale that wrote a log, so strptime() cannot help. */
#include <stdlib.h>
#include <string.h>

#include "kernel_log/prefix.h"

/* How each month's abbreviation starts. The longest match wins. */
static const char *const beginnings[12] = {
	"jan jän ene gen sty led tammi oca ian янв січ Ιαν",
	"feb fév fev lut úno helmi Şub şub фев лют Φεβ",
	"mar mär már mrt maa bře мар бер Μάρ Μαρ",
	"apr avr abr ápr kwi dub huhti nis апр кві Απρ",
	"may mai mag mei maj máj kvě touko мая май тра Μάι Μαΐ",
	"jun juin giu jún cze čen kesä haz iun июн чер Ιούν Ιουν",
	"jul juil lug júl lip čec heinä tem iul июл лип Ιούλ Ιουλ",
	"aug aoû ago agu agt sie srp elo ağu авг сер Αύγ Αυγ",
	"sep set sze wrz zář syys eyl сен вер Σεπ",
	"oct okt ott out paź říj loka eki окт жов Οκτ",
	"nov noi lis marras kas ноя лис Νοέ Νοε",
	"dec dez déc dic des gru pro joulu ara дек гру Δεκ",
};

int month_from_name(const char *name)
{
	unsigned long number = strtoul(name, NULL, 10); /* as in 8月 and 8월 */
	size_t longest = 0;
	int found = -1;

	if (number >= 1 && number <= 12)
		return (int)number - 1;
	for (int month = 0; month < 12; month++) {
		for (const char *word = beginnings[month]; *word; word += strspn(word, " ")) {
			size_t length = strcspn(word, " ");

			if (length > longest && !strncasecmp(name, word, length)) {
				longest = length;
				found = month;
			}
			word += length;
		}
	}
	return found;
}
