/* SPDX-License-Identifier: BSD-2-Clause */
/* HTCondor's ClassAds, as in a job's .job.ad: one `Name = expression` a line. */
#pragma once

#include "base/text.h"

/* An ad is written by its job's user, so everything about it is bounded. */
#define CLASSAD_MAX_BYTES MIB
#define CLASSAD_MAX_NODES 50000
#define CLASSAD_MAX_DEPTH 500
#define CLASSAD_MAX_STEPS 5000000 /* for all evaluations in one ad together */

enum classad_type {
	CLASSAD_ERROR,
	CLASSAD_UNDEFINED,
	CLASSAD_BOOLEAN,
	CLASSAD_INTEGER,
	CLASSAD_REAL,
	CLASSAD_STRING,
	CLASSAD_LIST,
	CLASSAD_RECORD
};

/* What it points to lasts as long as the ad. */
struct classad_value {
	enum classad_type type;
	union {
		int64_t integer; /* 0 or 1 for a boolean */
		double real;
		const char *string;
		struct classad_node *node; /* of a list or a record */
	};
};

struct classad;

/* Returns NULL and says why if this is no ad. Expressions are parsed when they are first used. */
struct classad *classad_read(const char *bytes, size_t length, struct text *problem);
void classad_free(struct classad *ad);

/* Whether the attribute is there, and is more than a constant. */
bool classad_has_formula(struct classad *ad, const char *name);

/* Gives an attribute a value, in place of any it has. `name` must outlast the ad. */
int classad_bind(struct classad *ad, const char *name, int64_t integer);

/*
 * Returns -EINVAL and says why if the value cannot be known: a syntax error, a function that is
 * not implemented, a circular reference or one of the bounds above. `error` is a value.
 */
int classad_evaluate(struct classad *ad, const char *name, struct classad_value *value,
		     struct text *problem);

/* Whether a policy with this value fires: true, or a number other than zero. */
bool classad_is_true(struct classad_value value);
