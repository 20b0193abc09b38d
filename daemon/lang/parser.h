/* What the parsers of expressions and of statements share. Both descend recursively, only as deep
 * as SCRIPT_MAX_NESTING, and stop at the first failure. All that they make is in the script's
 * arena. */
#pragma once

#include "base/hash.h"
#include "lang/lexer.h"

/* An identifier, held once however often it appears. */
struct identifier {
    const char *name;
    int symbol;    /* -1 unless it names a variable or a function */
    int last_list; /* the latest list in which identifier_repeats saw it */
    UT_hash_handle hh;
};

/* A growing array in the arena. Starts zeroed. */
struct parser_list {
    void *items;
    int count, capacity;
};

struct script_parser {
    struct lexer lexer;
    struct token token;       /* the first that has not been taken */
    const char *previous_end; /* the end of the last token taken */
    struct parser_list symbols;
    int n_lists;        /* counts the calls of identifier_list_start */
    int n_blocks;       /* how many blocks are open */
    int n_operands;     /* how many operands are being parsed, one inside another */
    int n_loops;        /* how many loops are open */
    int n_conditionals; /* how many of `if` and `while` are open */
    int n_conditions;   /* how many of those have begun */
    bool in_function;
    bool closed_after_comma; /* the latest bracket to close followed a comma */
};

enum status parser_advance(struct script_parser *parser);
bool parser_at(const struct script_parser *parser, const char *spelling);
bool parser_at_name(const struct script_parser *parser, const char *name);
enum status parser_skip_newlines(struct script_parser *parser);
/* Takes this keyword or punctuation. `purpose` follows it in the error: "after the parameters". */
enum status parser_expect(struct script_parser *parser, const char *spelling, const char *purpose);
/* Records that `expected` should be where the present token is. */
void parser_report_expected(struct script_parser *parser, const char *expected);
#define FAIL_EXPECTED(parser, expected) (parser_report_expected(parser, expected), E_SYNTAX)
#define FAIL_HERE(parser, ...) FAIL_SYNTAX(&(parser)->lexer, (parser)->token.start, __VA_ARGS__)
#define FAIL_AT(parser, offset, ...) \
    FAIL_SYNTAX(&(parser)->lexer, (parser)->lexer.script->text + (offset), __VA_ARGS__)

/* Where the present token starts. */
int parser_offset(const struct script_parser *parser);
/* Zeroed; or NULL, with the failure recorded. */
void *parser_alloc(struct script_parser *parser, size_t size_bytes);
enum status parser_append(struct script_parser *parser, struct parser_list *list, const void *item,
                          size_t size_bytes);

/* Parses elements up to and including the bracket `closer`. Commas separate them, and one may
 * follow the last. The present token is the opening bracket. */
enum status parse_bracketed(struct script_parser *parser, const char *closer,
                            enum status (*parse_element)(struct script_parser *parser,
                                                         struct parser_list *list),
                            struct parser_list *list);

/* Takes a name or a keyword. */
enum status parse_identifier(struct script_parser *parser, struct identifier **identifier);
/* Takes a name. `role` is what the error calls it: "a parameter". */
enum status parse_symbol(struct script_parser *parser, const char *role, int *symbol);
struct symbol *parser_symbol(const struct script_parser *parser, int symbol);

/* Finds repeats in linear time: after identifier_list_start, identifier_repeats is true of a name
 * that it has been given before. */
void identifier_list_start(struct script_parser *parser);
bool identifier_repeats(struct script_parser *parser, const char *name);

enum status parse_expression(struct script_parser *parser, const struct expr **expr);
/* One expression, or several with commas between them as a bare list. */
enum status parse_expressions(struct script_parser *parser, const struct expr **expr);
/* `(a, b)` as a list, however many there are. */
enum status parse_tuple(struct script_parser *parser, const struct expr **expr);

/* Up to the end of the text or a closing brace. */
enum status parse_statements(struct script_parser *parser, struct statement_block *block);
/* Statements in braces, which may open on a later line. */
enum status parse_block(struct script_parser *parser, struct statement_block *block);
/* Takes a name, and adds its symbol to the list. */
enum status parse_target(struct script_parser *parser, const char *role,
                         struct parser_list *targets);
/* The statement's kind is already set. */
enum status parser_set_targets(struct script_parser *parser, struct statement *statement,
                               const struct parser_list *targets);

/* Whether the present token begins a `for`, `while`, `if`, `else`, `break` or `continue`. */
bool parser_at_control(const struct script_parser *parser);
enum status parse_control(struct script_parser *parser, struct statement *statement);
/* The present token is `fn` or `@`. */
enum status parse_function(struct script_parser *parser, struct statement *statement);

/* Sets each symbol's `escapes` and `last_read`. */
enum status parser_find_escapes(struct script_parser *parser, struct statement_block body);
