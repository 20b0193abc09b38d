/* Statements, and the rules about where each may stand. */
#include <stdio.h>
#include <string.h>

#include "lang/habits.h"
#include "lang/parser.h"
#include "lang/visit.h"

/* Other languages' keywords, which are ordinary names here, and what to write instead. */
static const struct {
    const char *keyword, *advice;
} foreign_keywords[] = {
    {"def", "a function is written fn name(x) { ... }"},
    {"return", "a function's result is its last expression"},
    {"if", "choose between values with where(condition, a, b)"},
    {"while", "a loop is written for i in range(n) { ... }"},
    {"import", "every function is available without one"},
};

static bool at_name(const struct script_parser *parser, const char *name)
{
    const struct token *token = &parser->token;
    return token->kind == TOKEN_NAME && (size_t)token->length == strlen(name) &&
           memcmp(token->start, name, strlen(name)) == 0;
}

static enum status skip_newlines(struct script_parser *parser)
{
    while (parser->token.kind == TOKEN_NEWLINE)
        TRY(parser_advance(parser));
    return OK;
}

static enum status parse_block(struct script_parser *parser, struct statement_block *block)
{
    TRY(skip_newlines(parser));
    TRY(parser_expect(parser, "{", "to begin the body"));
    parser->n_blocks++;
    TRY(parse_statements(parser, block));
    parser->n_blocks--;
    return parser_expect(parser, "}", "to end the body");
}

static enum status set_targets(struct script_parser *parser, struct statement *statement,
                               const struct parser_list *targets)
{
    statement->targets = targets->items;
    statement->n_targets = targets->count;
    bool stores = statement->kind != STATEMENT_LET && statement->kind != STATEMENT_FOR;
    identifier_list_start(parser);
    for (int i = 0; i < statement->n_targets; i++) {
        struct symbol *symbol = parser_symbol(parser, statement->targets[i]);
        if (identifier_repeats(parser, symbol->name))
            return FAIL_AT(parser, statement->offset, "'%s' is assigned twice", symbol->name);
        symbol->assigned |= stores && !parser->in_function;
    }
    return OK;
}

static enum status parse_target(struct script_parser *parser, const char *role,
                                struct parser_list *targets)
{
    int symbol;
    TRY(parse_symbol(parser, role, &symbol));
    return parser_append(parser, targets, &symbol, sizeof(symbol));
}

static enum status parse_let(struct script_parser *parser, struct statement *statement)
{
    struct parser_list targets = {0};
    statement->kind = STATEMENT_LET;
    do {
        TRY(parser_advance(parser));
        TRY(parse_target(parser, "a name", &targets));
    } while (parser_at(parser, ","));
    TRY(set_targets(parser, statement, &targets));
    TRY(parser_expect(parser, "=", "after the name"));
    return parse_expressions(parser, &statement->value);
}

static enum status parse_for(struct script_parser *parser, struct statement *statement)
{
    struct parser_list targets = {0};
    statement->kind = STATEMENT_FOR;
    TRY(parser_advance(parser));
    TRY(parse_target(parser, "a name for the loop's counter", &targets));
    TRY(set_targets(parser, statement, &targets));
    TRY(parser_expect(parser, "in", "after the loop's counter"));
    if (!at_name(parser, "range"))
        return FAIL_EXPECTED(parser, "range(...)");
    TRY(parser_advance(parser));
    if (!parser_at(parser, "("))
        return FAIL_EXPECTED(parser, "'(' after 'range'");
    TRY(parse_tuple(parser, &statement->value));
    if (statement->value->n_items < 1 || statement->value->n_items > 3)
        return FAIL_AT(parser, statement->value->offset, "range takes 1 to 3 arguments, not %d",
                       statement->value->n_items);
    return parse_block(parser, &statement->body);
}

static enum status parse_dim(struct script_parser *parser, struct parser_list *dims)
{
    bool is_size = parser->token.kind == TOKEN_INTEGER && parser->token.integer <= INT64_MAX;
    if (!is_size && !parser_at(parser, "?"))
        return FAIL_EXPECTED(parser, "a size or '?'");
    if (dims->count == MAX_RANK)
        return FAIL_HERE(parser, "an array has at most %d axes", MAX_RANK);
    int64_t size = is_size ? (int64_t)parser->token.integer : ANY_SIZE;
    TRY(parser_append(parser, dims, &size, sizeof(size)));
    return parser_advance(parser);
}

static enum status fail_on_type(struct script_parser *parser)
{
    char name[MAX_QUOTED_BYTES];
    snprintf(name, sizeof(name), "%.*s", parser->token.length, parser->token.start);
    const char *ours = habit_find(HABIT_TYPE, name);
    if (ours)
        return FAIL_HERE(parser, "expected a type, but found '%s': write %s", name, ours);
    return FAIL_EXPECTED(parser, "a type such as f32 or i64");
}

static enum status parse_param_type(struct script_parser *parser, struct param *param)
{
    TRY(parser_advance(parser));
    for (enum type type = TYPE_BOOL; type < TYPE_COUNT; type++)
        if (at_name(parser, type_name(type)))
            param->type = type;
    if (param->type == TYPE_NONE)
        return fail_on_type(parser);
    TRY(parser_advance(parser));
    if (!parser_at(parser, "["))
        return OK;
    struct parser_list dims = {0};
    TRY(parse_bracketed(parser, "]", parse_dim, &dims));
    param->rank = dims.count;
    for (int axis = 0; axis < dims.count; axis++)
        param->dims[axis] = ((const int64_t *)dims.items)[axis];
    return OK;
}

static enum status parse_param(struct script_parser *parser, struct parser_list *params)
{
    struct param param = {.offset = parser_offset(parser), .rank = -1};
    TRY(parse_symbol(parser, "a parameter's name", &param.symbol));
    if (parser_at(parser, ":"))
        TRY(parse_param_type(parser, &param));
    if (parser_at(parser, "=")) {
        TRY(parser_advance(parser));
        TRY(parse_expression(parser, &param.default_value));
    }
    return parser_append(parser, params, &param, sizeof(param));
}

static enum status parse_params(struct script_parser *parser, struct function *function)
{
    struct parser_list params = {0};
    if (!parser_at(parser, "("))
        return FAIL_EXPECTED(parser, "'(' after the function's name");
    TRY(parse_bracketed(parser, ")", parse_param, &params));
    function->params = params.items;
    function->n_params = params.count;
    identifier_list_start(parser);
    for (int i = 0; i < params.count; i++) {
        const char *name = parser_symbol(parser, function->params[i].symbol)->name;
        if (identifier_repeats(parser, name))
            return FAIL_AT(parser, function->params[i].offset, "two parameters are called '%s'",
                           name);
    }
    return OK;
}

static enum status parse_decorator(struct script_parser *parser, struct function *function)
{
    TRY(parser_advance(parser));
    if (at_name(parser, "gpu") || at_name(parser, "cpu")) {
        function->device = at_name(parser, "gpu") ? "gpu" : "cpu";
        return parser_advance(parser);
    }
    if (!at_name(parser, "device"))
        return FAIL_EXPECTED(parser, "gpu, cpu or device(\"NAME\") after '@'");
    TRY(parser_advance(parser));
    TRY(parser_expect(parser, "(", "after '@device'"));
    if (parser->token.kind != TOKEN_STRING)
        return FAIL_EXPECTED(parser, "a device's name in quotes");
    function->device = parser->token.string;
    TRY(parser_advance(parser));
    return parser_expect(parser, ")", "after the device's name");
}

struct result_search {
    struct syntax_visitor visitor;
    int offset; /* of the statement found */
};

static enum visit_action stop_at_result(struct syntax_visitor *visitor,
                                        const struct statement *statement)
{
    CONTAINER_OF(visitor, struct result_search, visitor)->offset = statement->offset;
    return statement->kind == STATEMENT_RESULT ? VISIT_STOP : VISIT_PARTS;
}

static enum status refuse_results(struct script_parser *parser, struct statement_block block)
{
    struct result_search search = {{.statement = stop_at_result}};
    if (!visit_block(&search.visitor, block))
        return OK;
    return FAIL_AT(
        parser, search.offset,
        "only a function's last statement gives a result; write 'a, b' there for several");
}

static enum status parse_function_body(struct script_parser *parser, struct function *function)
{
    const struct statement_block *body = &function->body;
    parser->in_function = true;
    TRY(parse_block(parser, &function->body));
    parser->in_function = false;
    function->end = (int)(parser->previous_end - parser->lexer.script->text);
    int last = body->n_statements - 1;
    if (last < 0 || body->statements[last].kind != STATEMENT_RESULT)
        return FAIL_AT(parser, function->end - 1,
                       "a function must end with an expression, which is its result");
    return refuse_results(parser, (struct statement_block){last, body->statements});
}

static enum status parse_function(struct script_parser *parser, struct statement *statement)
{
    if (parser->n_blocks > 0)
        return FAIL_HERE(parser, "a function cannot be defined inside a function or a loop");
    struct function *function = parser_alloc(parser, sizeof(*function));
    if (!function)
        return E_MEMORY;
    statement->kind = STATEMENT_FUNCTION;
    statement->function = function;
    function->start = statement->offset;
    if (parser_at(parser, "@"))
        TRY(parse_decorator(parser, function));
    TRY(skip_newlines(parser));
    TRY(parser_expect(parser, "fn", "after the device"));
    struct parser_list targets = {0};
    TRY(parse_target(parser, "the function's name", &targets));
    TRY(set_targets(parser, statement, &targets));
    function->symbol = statement->targets[0];
    TRY(parse_params(parser, function));
    return parse_function_body(parser, function);
}

static enum status add_target(struct script_parser *parser, const struct expr *name,
                              struct parser_list *targets)
{
    if (name->kind != EXPR_NAME)
        return FAIL_AT(parser, name->offset,
                       "only names, x[i] or t.column can be assigned to; write '==' to compare");
    return parser_append(parser, targets, &name->symbol, sizeof(name->symbol));
}

/* Reads an expression that turned out to have `=` after it as what is assigned to. */
static enum status set_place(struct script_parser *parser, struct statement *statement,
                             const struct expr *place)
{
    struct parser_list targets = {0};
    const struct expr *root = place;
    while (root->kind == EXPR_INDEX || root->kind == EXPR_FIELD)
        root = root->base;
    statement->kind = root == place ? STATEMENT_ASSIGN : STATEMENT_UPDATE;
    statement->place = root == place ? NULL : place;
    if (!place->bare)
        TRY(add_target(parser, root, &targets));
    for (int i = 0; place->bare && i < place->n_items; i++) {
        if (place->items[i].value->kind != EXPR_NAME)
            return FAIL_AT(parser, place->items[i].offset,
                           "several results can be assigned only to plain names");
        TRY(add_target(parser, place->items[i].value, &targets));
    }
    return set_targets(parser, statement, &targets);
}

static enum status parse_statement(struct script_parser *parser, struct statement *statement)
{
    const struct token *token = &parser->token;
    if (token->kind == TOKEN_KEYWORD && lexer_before_equals(&parser->lexer))
        return FAIL_HERE(parser, "'%.*s' is a keyword, so it cannot be a name", token->length,
                         token->start);
    if (parser_at(parser, "let"))
        return parse_let(parser, statement);
    if (parser_at(parser, "for"))
        return parse_for(parser, statement);
    if (parser_at(parser, "fn") || parser_at(parser, "@"))
        return parse_function(parser, statement);
    statement->kind = STATEMENT_RESULT;
    TRY(parse_expressions(parser, &statement->value));
    if (!parser_at(parser, "="))
        return OK;
    TRY(set_place(parser, statement, statement->value));
    TRY(parser_advance(parser));
    return parse_expressions(parser, &statement->value);
}

static bool at_separator(const struct script_parser *parser)
{
    return parser->token.kind == TOKEN_NEWLINE || parser_at(parser, ";");
}

static bool at_block_end(const struct script_parser *parser)
{
    return parser->token.kind == TOKEN_END || parser_at(parser, "}");
}

static enum status check_statement_end(struct script_parser *parser,
                                       const struct statement *statement)
{
    if (at_separator(parser) || at_block_end(parser) || statement->kind == STATEMENT_FOR ||
        statement->kind == STATEMENT_FUNCTION)
        return OK;
    const struct expr *value = statement->value;
    const char *name = value->kind == EXPR_NAME ? parser_symbol(parser, value->symbol)->name : "";
    for (size_t i = 0; i < ARRAY_LEN(foreign_keywords); i++) {
        const char *keyword = foreign_keywords[i].keyword;
        if (strcmp(name, keyword) == 0 || at_name(parser, keyword))
            return FAIL_AT(parser, at_name(parser, keyword) ? parser_offset(parser) : value->offset,
                           "there is no '%s': %s", keyword, foreign_keywords[i].advice);
    }
    return FAIL_EXPECTED(parser, "an operator, ';' or a new line");
}

enum status parse_statements(struct script_parser *parser, struct statement_block *block)
{
    struct parser_list statements = {0};
    while (!at_block_end(parser)) {
        if (at_separator(parser)) {
            TRY(parser_advance(parser));
            continue;
        }
        struct statement statement = {.offset = parser_offset(parser)};
        TRY(parse_statement(parser, &statement));
        TRY(check_statement_end(parser, &statement));
        TRY(parser_append(parser, &statements, &statement, sizeof(statement)));
    }
    *block = (struct statement_block){statements.count, statements.items};
    return OK;
}
