/* The aggregates as they are called among the arguments of group_by. */
#pragma once

#include "interp/signature.h"
#include "interp/trace.h"
#include "relational/group_codes.h"

/* Whether a call of the library's function `name` aggregates each group: it is an aggregate, and
 * is given no axis. `names` is as in struct call_arguments. */
bool call_is_grouped(const char *name, const char *const *names, int count);
/* Whether it can be worked out by code before the groups are counted. */
bool call_is_fold(const char *name);

/* Whether `expr` is such a call. */
bool expression_is_grouped(struct trace *t, const struct expr *expr);
/* Whether it has one anywhere, in the functions of the user's that it calls too. */
bool expression_has_grouped(struct trace *t, const struct expr *expr);
/* Whether `expr` calls an aggregate along axis 0, which folds the rows of all groups together. */
bool expression_folds_rows(struct trace *t, const struct expr *expr);

struct grouped_call {
    const struct grouped_function *function;
    struct builtin_call matched; /* has no `args` for count() */
    struct tensor x;             /* what is aggregated. The caller fits it to the rows. */
};

struct grouped_call grouped_call_match(struct trace *t, const char *name,
                                       struct call_arguments arguments);
/* Gives a value for each code. */
struct tensor grouped_call_apply(struct graph *g, const struct grouped_call *call,
                                 const struct groups *groups);
