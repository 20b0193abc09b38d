/* Pipeline text as a syntax tree. A script is immutable and owns all that it points to. Every
 * `offset` is a byte offset into its text, for errors. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/text.h"

enum {
    SCRIPT_MAX_BYTES = 1 << 20,
    SCRIPT_MAX_NESTING = 100, /* the depth of the tree: brackets, operators, suffixes, blocks */
    NAME_MAX_BYTES = 255,
    ANY_SIZE = -1, /* `?` in a parameter's shape */
};

enum expr_kind {
    EXPR_INTEGER, /* `integer`; a minus sign is an operator */
    EXPR_FLOAT,   /* `real`, with its digits in `text`; also nan and inf, with none */
    EXPR_BOOL,    /* `integer` */
    EXPR_NULL,
    EXPR_STRING, /* `text`, with escapes decoded; holds no NUL */
    EXPR_NAME,   /* `symbol`; type names such as f32 are ordinary names */
    EXPR_LIST,   /* [items] or (a, b); also `a, b` as a whole statement or right-hand side */
    /* Operators carry the name of the built-in function that they stand for: add subtract
     * multiply divide floor_divide remainder power matmul less less_equal equal not_equal greater
     * greater_equal bitwise_and bitwise_or bitwise_xor left_shift right_shift logical_and
     * logical_or, and the unary negative positive invert logical_not. */
    EXPR_UNARY,    /* `text` applied to `base` */
    EXPR_CHAIN,    /* `base`, then from the left each item's operator `name` with its `value` */
    EXPR_CALL,     /* function `symbol`; keyword items have a `name`, which is never repeated */
    EXPR_FIELD,    /* `base`.`text` */
    EXPR_INDEX,    /* `base`[items] */
    EXPR_SLICE,    /* in an index: three items, whose `value` is NULL where left out */
    EXPR_ELLIPSIS, /* in an index */
};

struct expr_item {
    const char *name;
    const struct expr *value;
    int offset;
    const char *quoted; /* an operator as messages give it: '+' */
};

struct expr {
    enum expr_kind kind;
    int offset;
    uint64_t integer;
    double real;
    const char *text;
    const char *quoted; /* as in an item */
    int symbol;
    const struct expr *base;
    int n_items;
    const struct expr_item *items;
    bool bare; /* a list written without brackets: several results */
};

struct statement_block {
    int n_statements;
    const struct statement *statements;
};

/* One arm of an `if`. */
struct branch {
    const struct expr *condition; /* NULL for the last `else` */
    struct statement_block body;
    int end; /* the offset after its closing brace */
};

struct param {
    int symbol;
    int offset;
    struct dtype dtype; /* of TYPE_NONE if not given by name */
    int typed_like;     /* the symbol of the earlier parameter x in `dtype(x)`, or -1 */
    int rank;           /* -1 if no shape is given; `f32[]` is a scalar */
    int64_t dims[MAX_RANK];
    const struct expr *default_value; /* what follows `=`, or NULL */
};

/* `@batch`, or `@batch(pad=...)`. */
struct batching {
    bool joins, pads;
    double pad;
};

/* Only at the top level of a script. Its body ends with its result and has no other bare
 * expression. A result is a bare expression, or an `if` with an `else` whose arms end likewise. */
struct function {
    int symbol;
    const char *device; /* "gpu", "cpu", the text in @device(...), or NULL */
    struct batching batching;
    int n_params;
    const struct param *params;
    struct statement_block body;
    int start, end; /* the text that defines it, decorator included, which parses on its own */
};

enum statement_kind {
    STATEMENT_RESULT, /* `value` */
    STATEMENT_LET,    /* let targets = value */
    STATEMENT_ASSIGN, /* targets = value */
    STATEMENT_UPDATE, /* `place` = value: indexes and fields that lead down to the name targets[0]
                       */
    STATEMENT_FOR,    /* for targets[0] in range(...) body; `value` is a list of 1 to 3 arguments */
    STATEMENT_WHILE,  /* while `value` body */
    STATEMENT_IF,     /* `branches` */
    /* Only in a loop. Where the word could also be a bare expression, `value` is that name, and the
     * statement is a result if something has the name. */
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_FUNCTION,
};

struct statement {
    enum statement_kind kind;
    int offset;
    int n_targets;
    const int *targets; /* symbols */
    const struct expr *place;
    const struct expr *value;
    struct statement_block body;
    const struct function *function;
    int n_branches;
    const struct branch *branches;
    bool conditional; /* a loop that is a `while`, or holds one or an `if` */
};

/* Each identifier used as a variable or a function, once. */
struct symbol {
    const char *name;
    /* It may be stored: it names a FUNCTION, or is the target of an ASSIGN or UPDATE that is
     * outside any function's body and that no `let` of it surely precedes. */
    bool assigned;
    /* It is used somewhere that no `let` in the same or an enclosing block precedes. */
    bool escapes;
    const struct expr *last_read; /* its last mention as a value, if that is in no loop */
};

struct script {
    int refs;
    const char *text;
    size_t length;
    struct statement_block body;
    int n_symbols;
    const struct symbol *symbols;
    struct identifier *identifiers; /* hashed by name */
    struct arena arena;
};

/* Copies the text, and then may let other tasks run. The script has one reference. */
enum status script_parse(const char *text, size_t length, struct script **script,
                         struct error *err);
/* Its index in `symbols`, or -1. */
int script_find_symbol(const struct script *script, const char *name);
struct script *script_ref(struct script *script);
/* Accepts NULL. */
void script_unref(struct script *script);

/* A script of its own for a function that `script` defines. */
enum status function_extract(const struct script *script, const struct function *function,
                             struct script **extracted, struct error *err);

/* The definition in a script that holds nothing else. */
static inline const struct function *script_function(const struct script *script)
{
    return script->body.statements[0].function;
}

/* Appends "line 2, column 7: MESSAGE", then that line of the text, then a caret under the place,
 * with no newline at the end. */
void script_point_at(const char *text, size_t length, int offset, const char *message,
                     struct text *out);

/* Whether pipeline text could mention `name`: ASCII letters, digits and `_`, no digit first, no
 * keyword, at most NAME_MAX_BYTES. The error says which rule it breaks. */
enum status name_check(const char *name, size_t length, struct error *err);
