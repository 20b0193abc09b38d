/* The one walk over syntax trees. A pass that only searches or checks a tree gives hooks to this,
 * and so need not know which parts each kind of statement or expression has. */
#pragma once

#include "lang/ast.h"

enum visit_action {
    VISIT_PARTS, /* go on, into its parts */
    VISIT_SKIP,  /* go on, past its parts */
    VISIT_STOP,  /* end the whole walk */
};

/* Embed it in the pass's own state. A NULL hook gives VISIT_PARTS. */
struct syntax_visitor {
    enum visit_action (*statement)(struct syntax_visitor *visitor,
                                   const struct statement *statement);
    enum visit_action (*expression)(struct syntax_visitor *visitor, const struct expr *expr);
};

/* These visit each tree before its parts, and the parts in the order written. They give true if a
 * hook stopped the walk. Defining a function runs none of it, so a definition has no parts. They
 * recurse only as deep as SCRIPT_MAX_NESTING. `expr` may be NULL. */
bool visit_expression(struct syntax_visitor *visitor, const struct expr *expr);
bool visit_block(struct syntax_visitor *visitor, struct statement_block block);
