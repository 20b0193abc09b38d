/* Which calls among the arguments of group_by aggregate each group. Their syntax decides, because
 * group_by must tell its keys from its aggregates before it can trace the latter. */
#pragma once

#include "interp/trace.h"
#include "relational/group.h"

/* A function of the library that can be taken of each group. */
struct grouped_function {
    const char *name;
    enum group_function function;
    enum aggregate aggregate; /* for GROUP_REDUCE */
    bool takes_second;        /* an argument that comes before any axis */
    enum pick pick;           /* for GROUP_PICK */
};

/* What a call of the library's function `name` takes of each group. NULL if it is no aggregate, or
 * is given an axis. `names` is as in struct call_arguments. */
const struct grouped_function *call_find_grouped(const char *name, const char *const *names,
                                                 int count);
/* The same for any expression. */
const struct grouped_function *expression_find_grouped(struct trace *t, const struct expr *expr);
/* Whether it has such a call anywhere, in the stored functions that it calls too. */
bool expression_has_grouped(struct trace *t, const struct expr *expr);
/* Whether `expr` calls an aggregate along axis 0, and so over the rows of all groups together. */
bool expression_reduces_all_rows(struct trace *t, const struct expr *expr);
