/* Expressions, with Python's precedence. Operators that apply from the left make one flat chain, so
 * a sum of any length is as shallow as a sum of two. */
#include <math.h>
#include <string.h>

#include "lang/habits.h"
#include "lang/parser.h"

enum precedence {
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_NOT,
    PRECEDENCE_COMPARE,
    PRECEDENCE_BIT_OR,
    PRECEDENCE_BIT_XOR,
    PRECEDENCE_BIT_AND,
    PRECEDENCE_SHIFT,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_SIGN,
    PRECEDENCE_POWER,
};

struct operator_row {
    const char *spelling, *function;
    enum precedence precedence;
    const char *quoted;
};

#define OPERATOR(spelling, function, precedence)         \
    {                                                    \
        spelling, function, precedence, "'" spelling "'" \
    }

static const struct operator_row prefixes[] = {
    OPERATOR("not", "logical_not", PRECEDENCE_NOT),
    OPERATOR("-", "negative", PRECEDENCE_SIGN),
    OPERATOR("+", "positive", PRECEDENCE_SIGN),
    OPERATOR("~", "invert", PRECEDENCE_SIGN),
    {NULL},
};

static const struct operator_row infixes[] = {
    OPERATOR("or", "logical_or", PRECEDENCE_OR),
    OPERATOR("and", "logical_and", PRECEDENCE_AND),
    OPERATOR("<", "less", PRECEDENCE_COMPARE),
    OPERATOR("<=", "less_equal", PRECEDENCE_COMPARE),
    OPERATOR("==", "equal", PRECEDENCE_COMPARE),
    OPERATOR("!=", "not_equal", PRECEDENCE_COMPARE),
    OPERATOR(">", "greater", PRECEDENCE_COMPARE),
    OPERATOR(">=", "greater_equal", PRECEDENCE_COMPARE),
    OPERATOR("|", "bitwise_or", PRECEDENCE_BIT_OR),
    OPERATOR("^", "bitwise_xor", PRECEDENCE_BIT_XOR),
    OPERATOR("&", "bitwise_and", PRECEDENCE_BIT_AND),
    OPERATOR("<<", "left_shift", PRECEDENCE_SHIFT),
    OPERATOR(">>", "right_shift", PRECEDENCE_SHIFT),
    OPERATOR("+", "add", PRECEDENCE_SUM),
    OPERATOR("-", "subtract", PRECEDENCE_SUM),
    OPERATOR("*", "multiply", PRECEDENCE_PRODUCT),
    OPERATOR("/", "divide", PRECEDENCE_PRODUCT),
    OPERATOR("//", "floor_divide", PRECEDENCE_PRODUCT),
    OPERATOR("%", "remainder", PRECEDENCE_PRODUCT),
    OPERATOR("@", "matmul", PRECEDENCE_PRODUCT),
    OPERATOR("**", "power", PRECEDENCE_POWER),
    {NULL},
};

static const struct {
    const char *spelling;
    struct expr value;
} constants[] = {
    {"true", {EXPR_BOOL, .integer = 1}},
    {"false", {EXPR_BOOL, .integer = 0}},
    {"null", {EXPR_NULL}},
    {"nan", {EXPR_FLOAT, .real = NAN, .text = ""}},
    {"inf", {EXPR_FLOAT, .real = INFINITY, .text = ""}},
};

/* Every expression is allocated with its depth, which only the parser needs. */
struct parsed_expr {
    struct expr expr;
    int depth;
};

static int depth_of(const struct expr *expr)
{
    return expr ? CONTAINER_OF(expr, const struct parsed_expr, expr)->depth : 0;
}

/* Copies `fields` to the arena, with `items` if there are any. */
static enum status expr_new(struct script_parser *parser, struct expr fields,
                            const struct parser_list *items, const struct expr **expr)
{
    if (items) {
        fields.items = items->items;
        fields.n_items = items->count;
    }
    int below = depth_of(fields.base);
    for (int i = 0; i < fields.n_items; i++)
        below = MAX(below, depth_of(fields.items[i].value));
    if (parser->n_blocks + below >= SCRIPT_MAX_NESTING)
        return FAIL_NESTING(&parser->lexer, parser->lexer.script->text + fields.offset);
    struct parsed_expr *parsed = parser_alloc(parser, sizeof(*parsed));
    if (!parsed)
        return E_MEMORY;
    *parsed = (struct parsed_expr){fields, below + 1};
    *expr = &parsed->expr;
    return OK;
}

/* Takes the present token as an expression of its own. */
static enum status parse_token(struct script_parser *parser, struct expr fields,
                               const struct expr **expr)
{
    fields.offset = parser_offset(parser);
    TRY(expr_new(parser, fields, NULL, expr));
    return parser_advance(parser);
}

static enum status parse_item(struct script_parser *parser, struct parser_list *items)
{
    struct expr_item item = {.offset = parser_offset(parser)};
    TRY(parse_expression(parser, &item.value));
    return parser_append(parser, items, &item, sizeof(item));
}

static enum status parse_list(struct script_parser *parser, const char *closer,
                              const struct expr **expr)
{
    struct expr list = {EXPR_LIST, parser_offset(parser)};
    struct parser_list items = {0};
    TRY(parse_bracketed(parser, closer, parse_item, &items));
    return expr_new(parser, list, &items, expr);
}

enum status parse_tuple(struct script_parser *parser, const struct expr **expr)
{
    return parse_list(parser, ")", expr);
}

/* `(a)` is just a, but `(a,)` is a list. */
static enum status parse_group(struct script_parser *parser, const struct expr **expr)
{
    TRY(parse_tuple(parser, expr));
    if ((*expr)->n_items == 1 && !parser->closed_after_comma)
        *expr = (*expr)->items[0].value;
    return OK;
}

static enum status parse_argument(struct script_parser *parser, struct parser_list *items)
{
    struct expr_item item = {.offset = parser_offset(parser)};
    bool at_identifier = parser->token.kind == TOKEN_NAME || parser->token.kind == TOKEN_KEYWORD;
    if (at_identifier && lexer_before_equals(&parser->lexer)) {
        struct identifier *keyword;
        TRY(parse_identifier(parser, &keyword));
        TRY(parser_advance(parser));
        item.name = keyword->name;
    }
    TRY(parse_expression(parser, &item.value));
    return parser_append(parser, items, &item, sizeof(item));
}

static enum status check_arguments(struct script_parser *parser, const struct expr_item *items,
                                   int count)
{
    identifier_list_start(parser);
    for (int i = 0; i < count; i++) {
        if (items[i].name && identifier_repeats(parser, items[i].name))
            return FAIL_AT(parser, items[i].offset, "'%s' is given twice", items[i].name);
        if (!items[i].name && i > 0 && items[i - 1].name)
            return FAIL_AT(parser, items[i].offset,
                           "an argument without a name cannot follow '%s='", items[i - 1].name);
    }
    return OK;
}

static enum status parse_name_or_call(struct script_parser *parser, const struct expr **expr)
{
    struct expr fields = {EXPR_NAME, parser_offset(parser)};
    struct parser_list arguments = {0};
    TRY(parse_symbol(parser, "a value", &fields.symbol));
    if (parser_at(parser, "(")) {
        fields.kind = EXPR_CALL;
        TRY(parse_bracketed(parser, ")", parse_argument, &arguments));
        TRY(check_arguments(parser, arguments.items, arguments.count));
    }
    return expr_new(parser, fields, &arguments, expr);
}

static enum status parse_atom(struct script_parser *parser, const struct expr **expr)
{
    const struct token *token = &parser->token;
    if (token->kind == TOKEN_INTEGER)
        return parse_token(parser, (struct expr){EXPR_INTEGER, .integer = token->integer}, expr);
    if (token->kind == TOKEN_FLOAT)
        return parse_token(
            parser, (struct expr){EXPR_FLOAT, .real = token->real, .text = token->string}, expr);
    if (token->kind == TOKEN_STRING)
        return parse_token(parser, (struct expr){EXPR_STRING, .text = token->string}, expr);
    for (size_t i = 0; i < ARRAY_LEN(constants); i++)
        if (parser_at(parser, constants[i].spelling))
            return parse_token(parser, constants[i].value, expr);
    if (parser_at(parser, "("))
        return parse_group(parser, expr);
    if (parser_at(parser, "["))
        return parse_list(parser, "]", expr);
    return parse_name_or_call(parser, expr);
}

/* The start, if there is one, is already in `*expr`. */
static enum status parse_slice(struct script_parser *parser, int offset, const struct expr **expr)
{
    struct parser_list items = {0};
    struct expr_item part = {.value = *expr, .offset = offset};
    TRY(parser_append(parser, &items, &part, sizeof(part)));
    while (items.count < 3) {
        bool has_colon = parser_at(parser, ":");
        if (has_colon)
            TRY(parser_advance(parser));
        part = (struct expr_item){.offset = parser_offset(parser)};
        if (has_colon && !parser_at(parser, ":") && !parser_at(parser, ",") &&
            !parser_at(parser, "]"))
            TRY(parse_expression(parser, &part.value));
        TRY(parser_append(parser, &items, &part, sizeof(part)));
    }
    return expr_new(parser, (struct expr){EXPR_SLICE, offset}, &items, expr);
}

static enum status parse_subscript(struct script_parser *parser, struct parser_list *items)
{
    struct expr_item item = {.offset = parser_offset(parser)};
    if (parser_at(parser, "...")) {
        TRY(parse_token(parser, (struct expr){EXPR_ELLIPSIS}, &item.value));
    } else {
        if (!parser_at(parser, ":"))
            TRY(parse_expression(parser, &item.value));
        if (parser_at(parser, ":"))
            TRY(parse_slice(parser, item.offset, &item.value));
    }
    return parser_append(parser, items, &item, sizeof(item));
}

static enum status parse_index(struct script_parser *parser, const struct expr **expr)
{
    struct expr index = {EXPR_INDEX, parser_offset(parser), .base = *expr};
    struct parser_list items = {0};
    TRY(parse_bracketed(parser, "]", parse_subscript, &items));
    if (items.count == 0)
        return FAIL_AT(parser, index.offset, "an index cannot be empty");
    return expr_new(parser, index, &items, expr);
}

static enum status fail_on_method(struct script_parser *parser, int offset, const struct expr *base,
                                  const char *name)
{
    while (base->kind == EXPR_FIELD)
        base = base->base;
    const char *lacking = "methods", *ours = habit_find(HABIT_FUNCTION, name);
    if (base->kind == EXPR_NAME && habit_is_module(parser_symbol(parser, base->symbol)->name))
        lacking = "modules";
    else if (!ours && habit_is_method(name))
        return FAIL_AT(parser, offset, "there are no methods: write %s(x) for x.%s()", name, name);
    if (ours)
        return FAIL_AT(parser, offset, "there are no %s: write %s", lacking, ours);
    return FAIL_AT(parser, offset, "there are no %s: a function's name stands alone, as in sum(x)",
                   lacking);
}

static enum status parse_field(struct script_parser *parser, const struct expr **expr)
{
    TRY(parser_advance(parser));
    if (parser->token.kind != TOKEN_NAME && parser->token.kind != TOKEN_KEYWORD)
        return FAIL_EXPECTED(parser, "a column's name after '.'");
    int offset = parser_offset(parser);
    struct identifier *identifier;
    TRY(parse_identifier(parser, &identifier));
    if (parser_at(parser, "("))
        return fail_on_method(parser, offset, *expr, identifier->name);
    return expr_new(parser,
                    (struct expr){EXPR_FIELD, offset, .text = identifier->name, .base = *expr},
                    NULL, expr);
}

static enum status parse_suffixed(struct script_parser *parser, const struct expr **expr)
{
    TRY(parse_atom(parser, expr));
    while (parser_at(parser, "[") || parser_at(parser, "."))
        TRY(parser_at(parser, "[") ? parse_index(parser, expr) : parse_field(parser, expr));
    return OK;
}

/* The row for the present token, if it binds at least as tightly as `loosest`. */
static const struct operator_row *operator_at(const struct script_parser *parser,
                                              const struct operator_row *rows,
                                              enum precedence loosest)
{
    for (const struct operator_row *row = rows; row->spelling; row++)
        if (row->precedence >= loosest && parser_at(parser, row->spelling))
            return row;
    return NULL;
}

static enum status parse_operand(struct script_parser *parser, enum precedence loosest,
                                 const struct expr **expr);

static enum status parse_prefixed(struct script_parser *parser, enum precedence loosest,
                                  const struct expr **expr)
{
    const struct operator_row *prefix = operator_at(parser, prefixes, loosest);
    if (!prefix && parser_at(parser, "not"))
        return FAIL_HERE(parser, "'not' needs brackets here: (not x)");
    if (!prefix)
        return parse_suffixed(parser, expr);
    struct expr unary = {EXPR_UNARY, parser_offset(parser), .text = prefix->function,
                         .quoted = prefix->quoted};
    TRY(parser_advance(parser));
    TRY(parse_operand(parser, prefix->precedence, &unary.base));
    return expr_new(parser, unary, NULL, expr);
}

static enum status parse_link(struct script_parser *parser, const struct operator_row *infix,
                              struct parser_list *links)
{
    struct expr_item link = {infix->function, .offset = parser_offset(parser),
                             .quoted = infix->quoted};
    TRY(parser_advance(parser));
    /* `**` applies from the right, and its exponent may have a sign. */
    bool is_power = infix->precedence == PRECEDENCE_POWER;
    TRY(parse_operand(parser, is_power ? PRECEDENCE_SIGN : infix->precedence + 1, &link.value));
    if (infix->precedence == PRECEDENCE_COMPARE && operator_at(parser, infixes, PRECEDENCE_COMPARE))
        return FAIL_HERE(parser, "comparisons do not chain: write (a < b) and (b < c)");
    return parser_append(parser, links, &link, sizeof(link));
}

/* Python's operators that are words, at the token after an operand. */
static enum status refuse_word_operator(struct script_parser *parser)
{
    const struct token *token = &parser->token;
    if (token_is_name(token, "is"))
        return FAIL_HERE(parser, "there is no 'is': write is_null(x), or '==' to compare");
    if (token->kind == TOKEN_KEYWORD && parser_at(parser, "in"))
        return FAIL_HERE(parser, "'in' is only for loops: write isin(x, values)");
    if (token_is_name(token, "if"))
        return FAIL_HERE(parser, "%s", habit_find(HABIT_STATEMENT, "if"));
    return OK;
}

/* Takes the operators that bind at least as tightly as `loosest`. */
static enum status parse_operand(struct script_parser *parser, enum precedence loosest,
                                 const struct expr **expr)
{
    if (++parser->n_operands > SCRIPT_MAX_NESTING)
        return FAIL_NESTING(&parser->lexer, parser->token.start);
    int offset = parser_offset(parser);
    struct parser_list links = {0};
    TRY(parse_prefixed(parser, loosest, expr));
    for (const struct operator_row *infix; (infix = operator_at(parser, infixes, loosest));)
        TRY(parse_link(parser, infix, &links));
    TRY(refuse_word_operator(parser));
    parser->n_operands--;
    if (links.count == 0)
        return OK;
    return expr_new(parser, (struct expr){EXPR_CHAIN, offset, .base = *expr}, &links, expr);
}

enum status parse_expression(struct script_parser *parser, const struct expr **expr)
{
    return parse_operand(parser, PRECEDENCE_OR, expr);
}

enum status parse_expressions(struct script_parser *parser, const struct expr **expr)
{
    struct expr list = {EXPR_LIST, parser_offset(parser), .bare = true};
    struct parser_list items = {0};
    TRY(parse_item(parser, &items));
    while (parser_at(parser, ",")) {
        TRY(parser_advance(parser));
        TRY(parse_item(parser, &items));
    }
    if (items.count > 1)
        return expr_new(parser, list, &items, expr);
    *expr = ((const struct expr_item *)items.items)->value;
    return OK;
}
