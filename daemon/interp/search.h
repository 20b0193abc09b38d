/* Looking for a call in the current frame's script, and in the stored functions that it reaches.
 * Nothing is traced. Each function is searched once, after the tree that reached it, so neither
 * recursion nor a long chain of calls deepens the stack. */
#pragma once

#include "interp/trace.h"
#include "lang/visit.h"

/* The caller fills in the hooks and `skips_places`, and leaves the rest zeroed. A hook gives
 * VISIT_STOP for what it is looking for. */
struct call_search {
    enum visit_action (*call)(struct call_search *search, const char *name,
                              const struct expr *call);
    /* May be NULL. Gets each stored function that is reached; its parts are its body. */
    enum visit_action (*function)(struct call_search *search, const struct script *script);
    bool skips_places; /* the left sides of updates, such as `x[f(i)] = v`, are not searched */

    struct trace *trace;
    struct syntax_visitor visitor;
    const struct script *script;             /* that the tree being visited belongs to */
    const struct expr *place;                /* of the statement being visited */
    VECTOR(const struct script *) functions; /* those reached */
};

/* Whether a hook found what it looks for. */
bool search_expression(struct trace *t, struct call_search search, const struct expr *expr);
bool search_block(struct trace *t, struct call_search search, struct statement_block block);

/* For hooks: has the stored function `name` searched too, if there is one. */
void search_follow(struct call_search *search, const char *name);
