/* join's condition=, an expression that is traced on the pairs of rows. In it `left` and `right`
 * stand for each table's side of the pairs, as does a name that was given as that table. */
#pragma once

#include "interp/trace.h"
#include "relational/join/join.h"

struct written_condition {
    struct join_condition condition;
    const struct expr *expr;
    const struct expr *tables[2]; /* as they were written */
};

struct written_condition written_condition_of(struct trace *t, const struct expr *expr,
                                              const struct expr *left, const struct expr *right);
