/* The arguments of an aggregate that is taken of each group, or of each row's frame. */
#pragma once

#include "builtins/table/group_by_syntax.h"
#include "interp/signature.h"

struct grouped_call {
    struct builtin_call matched; /* has no `args` for count() */
    struct group_aggregate aggregate;
};

/* `key` has one axis, and the rows and the pending filter of what is grouped. */
struct grouped_call grouped_call_read(struct trace *t, struct tensor key,
                                      const struct grouped_function *function,
                                      struct call_arguments arguments);
/* The same for a call whose arguments have been matched. */
struct grouped_call grouped_call_of(struct graph *g, struct tensor key,
                                    const struct grouped_function *function,
                                    const struct builtin_call *matched);
/* What the call gives, from its aggregate's result. */
struct object grouped_call_finish(struct graph *g, const struct grouped_call *call,
                                  struct tensor result);
