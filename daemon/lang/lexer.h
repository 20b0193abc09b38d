/* Pipeline text as tokens. */
#pragma once

#include "lang/ast.h"

enum {
    MAX_QUOTED_BYTES = 40, /* of a token, in a message */
};

enum token_kind {
    TOKEN_END,
    TOKEN_NEWLINE, /* never inside round or square brackets */
    TOKEN_NAME,
    TOKEN_KEYWORD,
    TOKEN_PUNCTUATION,
    TOKEN_INTEGER,
    TOKEN_FLOAT,
    TOKEN_STRING,
};

struct token {
    enum token_kind kind;
    const char *start; /* in the text */
    int length;
    uint64_t integer;
    double real;
    const char *string; /* in the arena, with its escapes undone; or the digits of a number */
};

struct lexer {
    struct script *script;
    struct error *err;
    const char *next;
    int n_open;
    const char *open[SCRIPT_MAX_NESTING]; /* the brackets that are open, outermost first */
};

/* Checks that the script's text is UTF-8. */
enum status lexer_init(struct lexer *lexer, struct script *script, struct error *err);
/* Fails on a bracket that does not pair up, so a parser need not explain those. */
enum status lexer_next(struct lexer *lexer, struct token *token);
/* Whether the next token will be `=`. */
bool lexer_before_equals(struct lexer *lexer);

/* Records a failure, with a caret under `where`. */
void lexer_fail(const struct lexer *lexer, enum status status, const char *where,
                const char *format, ...) PRINTF_LIKE(4, 5);

#define FAIL_SYNTAX(lexer, where, ...) (lexer_fail(lexer, E_SYNTAX, where, __VA_ARGS__), E_SYNTAX)
#define FAIL_NESTING(lexer, where)                                                             \
    (lexer_fail(lexer, E_LIMIT, where, "this nests more than %d deep; split it up with 'let'", \
                SCRIPT_MAX_NESTING),                                                           \
     E_LIMIT)

/* Whether the token is this keyword or punctuation. */
bool token_is(const struct token *token, const char *spelling);
bool token_is_name(const struct token *token, const char *name);
/* Whether it is a new line, `;`, `}` or the end of the text. */
bool token_ends_statement(const struct token *token);
