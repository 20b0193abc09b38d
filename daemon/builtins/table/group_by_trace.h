/* Traces the arguments of group_by that aggregate. */
#pragma once

#include "interp/trace.h"

/* The keys have one axis, one length and one pending filter. Replaces each by its value in each
 * group, and gives `results` those of `expressions`. */
void group_by_trace(struct trace *t, struct tensor *keys, int n_keys,
                    const struct expr_item *expressions, int n_expressions, struct tensor *results);
