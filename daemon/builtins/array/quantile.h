/* The options of quantile, which it also takes within group_by. */
#pragma once

#include "interp/builtin.h"
#include "relational/quantile.h"

enum quantile_method quantile_method(struct graph *g, const struct builtin_call *call);
/* An argument `q` as f64. Using one that is not between 0 and 1 fails the request. */
struct node *quantile_fractions(struct graph *g, struct object given);
