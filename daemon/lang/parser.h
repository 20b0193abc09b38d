/* What the parsers of expressions and of statements share. Both descend recursively, only as deep
 * as SCRIPT_MAX_NESTING, and stop at the first failure. All that they make is in the script's
 * arena. */
#pragma once

#include "base/hash.h"
#include "lang/lexer.h"

/* An identifier, held once however often it appears. */
struct word {
    const char *name;
    int symbol;    /* -1 unless it names a variable or a function */
    int last_list; /* see word_repeats */
    UT_hash_handle hh;
};

/* A growing array in the arena. Starts zeroed. */
struct list {
    void *items;
    int count, capacity;
};

struct parser {
    struct lexer lexer;
    struct token token;       /* the first that has not been taken */
    const char *previous_end; /* of the token before it */
    struct word *words;
    struct list symbols;
    int n_lists;    /* see word_repeats */
    int n_blocks;   /* that are open */
    int n_operands; /* that are being parsed, one inside another */
    bool in_function;
    bool closed_after_comma; /* the latest bracket to close */
};

enum status parser_advance(struct parser *parser);
bool parser_at(const struct parser *parser, const char *spelling);
/* Takes this keyword or symbol. `purpose` follows it in the error: "after the parameters". */
enum status parser_expect(struct parser *parser, const char *spelling, const char *purpose);
/* Records that `expected` should be where the present token is. */
void parser_report_expected(struct parser *parser, const char *expected);
#define FAIL_EXPECTED(parser, expected) (parser_report_expected(parser, expected), E_SYNTAX)
#define FAIL_HERE(parser, ...) FAIL_SYNTAX(&(parser)->lexer, (parser)->token.start, __VA_ARGS__)
#define FAIL_AT(parser, offset, ...) \
    FAIL_SYNTAX(&(parser)->lexer, (parser)->lexer.script->text + (offset), __VA_ARGS__)

/* Of the present token. */
int parser_offset(const struct parser *parser);
/* Zeroed; or NULL, with the failure recorded. */
void *parser_alloc(struct parser *parser, size_t size_bytes);
enum status list_append(struct parser *parser, struct list *list, const void *item,
                        size_t size_bytes);

/* Parses elements up to and including the bracket `closer`. Commas part them, and one may follow
 * the last. The present token is the opening bracket. */
enum status parse_bracketed(struct parser *parser, const char *closer,
                            enum status (*parse_element)(struct parser *parser, struct list *list),
                            struct list *list);

/* Takes a name or a keyword. */
enum status parse_word(struct parser *parser, struct word **word);
/* Takes a name. `role` is what the error calls it: "a parameter". */
enum status parse_symbol(struct parser *parser, const char *role, int *symbol);
struct symbol *parser_symbol(const struct parser *parser, int symbol);

/* Finds repeats in linear time: after word_list_start, word_repeats is true of a name that it has
 * been given before. */
void word_list_start(struct parser *parser);
bool word_repeats(struct parser *parser, const char *name);

enum status parse_expression(struct parser *parser, const struct expr **expr);
/* One expression, or several with commas between them as a bare list. */
enum status parse_expressions(struct parser *parser, const struct expr **expr);
/* `(a, b)` as a list, however many there are. */
enum status parse_tuple(struct parser *parser, const struct expr **expr);

/* Up to the end of the text or a closing brace. */
enum status parse_statements(struct parser *parser, struct block *block);
