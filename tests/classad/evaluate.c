// SPDX-License-Identifier: BSD-2-Clause
/* Reads ads that end in a zero byte, and prints the type and value of each one's X. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "classad/classad.h"

static void print_value(struct classad_value value)
{
	static const char *const types[] = {
		"error", "undefined", "boolean", "integer", "real", "string", "list", "record",
	};

	printf("%s ", types[value.type]);
	if (value.type == CLASSAD_BOOLEAN || value.type == CLASSAD_INTEGER)
		printf("%" PRId64, value.integer);
	else if (value.type == CLASSAD_REAL)
		printf("%a", value.real);
	else if (value.type == CLASSAD_STRING)
		fputs(value.string, stdout);
	putchar('\n');
}

int main(void)
{
	char *source = NULL, buffer[256];
	size_t capacity = 0;

	while (getdelim(&source, &capacity, '\0', stdin) > 0) {
		struct text problem = text_in(buffer, sizeof(buffer));
		struct classad *ad = classad_read(source, strlen(source), &problem);
		struct classad_value value;

		if (!ad || classad_evaluate(ad, "X", &value, &problem))
			printf("failure %s\n", buffer);
		else
			print_value(value);
		classad_free(ad);
	}
	free(source);
	return EXIT_SUCCESS;
}
