/* A function's definition: its decorators, its parameters, and where its result stands. */
#include <stdio.h>
#include <string.h>

#include "base/task.h"
#include "lang/habits.h"
#include "lang/parser.h"
#include "lang/visit.h"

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

/* `dtype(x)` */
static enum status parse_type_like(struct script_parser *parser, const struct parser_list *earlier,
                                   struct param *param)
{
    TRY(parser_advance(parser));
    TRY(parser_expect(parser, "(", "after 'dtype'"));
    int offset = parser_offset(parser);
    TRY(parse_symbol(parser, "an earlier parameter", &param->typed_like));
    task_share((size_t)earlier->count);
    for (int i = 0; i < earlier->count; i++)
        if (((const struct param *)earlier->items)[i].symbol == param->typed_like)
            return parser_expect(parser, ")", "after the parameter");
    return FAIL_AT(parser, offset, "'%s' is not an earlier parameter",
                   parser_symbol(parser, param->typed_like)->name);
}

static enum status parse_digit_count(struct script_parser *parser, uint64_t *count)
{
    if (parser->token.kind != TOKEN_INTEGER)
        return FAIL_EXPECTED(parser, "a number of digits");
    *count = parser->token.integer;
    return parser_advance(parser);
}

/* `decimal(12, 2)` */
static enum status parse_decimal(struct script_parser *parser, struct param *param)
{
    int offset = parser_offset(parser);
    uint64_t precision = 0, scale = 0;
    TRY(parser_advance(parser));
    TRY(parser_expect(parser, "(", "after 'decimal'"));
    TRY(parse_digit_count(parser, &precision));
    TRY(parser_expect(parser, ",", "after the precision"));
    TRY(parse_digit_count(parser, &scale));
    param->dtype = dtype_from_numbers(TYPE_DECIMAL, precision, scale);
    if (param->dtype.id == TYPE_NONE)
        return FAIL_AT(parser, offset, DECIMAL_RULE);
    return parser_expect(parser, ")", "after the scale");
}

static enum status parse_type_name(struct script_parser *parser, struct param *param)
{
    if (parser_at_name(parser, "decimal"))
        return parse_decimal(parser, param);
    for (enum type type = TYPE_BOOL; type < TYPE_COUNT; type++)
        if (parser_at_name(parser, type_name(type)))
            param->dtype.id = type;
    return param->dtype.id == TYPE_NONE ? fail_on_type(parser) : parser_advance(parser);
}

static enum status parse_param_type(struct script_parser *parser, const struct parser_list *earlier,
                                    struct param *param)
{
    TRY(parser_advance(parser));
    TRY(parser_at_name(parser, "dtype") ? parse_type_like(parser, earlier, param)
                                        : parse_type_name(parser, param));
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
    struct param param = {.offset = parser_offset(parser), .typed_like = -1, .rank = -1};
    TRY(parse_symbol(parser, "a parameter's name", &param.symbol));
    if (parser_at(parser, ":"))
        TRY(parse_param_type(parser, params, &param));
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

static enum status parse_pad(struct script_parser *parser, double *pad)
{
    int offset = parser_offset(parser);
    const struct expr *number;
    TRY(parse_expression(parser, &number));
    bool is_negative = number->kind == EXPR_UNARY && strcmp(number->text, "negative") == 0;
    if (is_negative)
        number = number->base;
    if (number->kind != EXPR_INTEGER && number->kind != EXPR_FLOAT && number->kind != EXPR_BOOL)
        return FAIL_AT(parser, offset, "'pad' must be written as a number");
    *pad = (is_negative ? -1 : 1) *
           (number->kind == EXPR_FLOAT ? number->real : (double)number->integer);
    return OK;
}

static enum status parse_batching(struct script_parser *parser, struct batching *batching)
{
    if (batching->joins)
        return FAIL_HERE(parser, "this function has '@batch' already");
    TRY(parser_advance(parser));
    *batching = (struct batching){.joins = true, .pads = parser_at(parser, "(")};
    if (!batching->pads)
        return OK;
    TRY(parser_advance(parser));
    if (!parser_at_name(parser, "pad"))
        return FAIL_EXPECTED(parser, "pad=NUMBER after '@batch('");
    TRY(parser_advance(parser));
    TRY(parser_expect(parser, "=", "after 'pad'"));
    TRY(parse_pad(parser, &batching->pad));
    return parser_expect(parser, ")", "after the number");
}

static enum status parse_decorator(struct script_parser *parser, struct function *function)
{
    TRY(parser_advance(parser));
    if (parser_at_name(parser, "batch"))
        return parse_batching(parser, &function->batching);
    if (function->device)
        return FAIL_HERE(parser, "this function has a device already");
    if (parser_at_name(parser, "gpu") || parser_at_name(parser, "cpu")) {
        function->device = parser_at_name(parser, "gpu") ? "gpu" : "cpu";
        return parser_advance(parser);
    }
    if (!parser_at_name(parser, "device"))
        return FAIL_EXPECTED(parser, "gpu, cpu or device(\"NAME\"), or batch, after '@'");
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

/* `offset` is that of the block's closing brace. */
static enum status check_result(struct script_parser *parser, struct statement_block block,
                                int offset)
{
    const struct statement *last =
        block.n_statements > 0 ? &block.statements[--block.n_statements] : NULL;
    if (!last || (last->kind != STATEMENT_RESULT && last->kind != STATEMENT_IF))
        return FAIL_AT(parser, offset,
                       "a function must end with an expression, which is its result");
    TRY(refuse_results(parser, block));
    if (last->kind == STATEMENT_IF && last->branches[last->n_branches - 1].condition)
        return FAIL_AT(parser, last->offset,
                       "an 'if' that ends a function gives its result, so it needs an 'else'");
    for (int i = 0; i < last->n_branches; i++)
        TRY(check_result(parser, last->branches[i].body, last->branches[i].end - 1));
    return OK;
}

static enum status parse_function_body(struct script_parser *parser, struct function *function)
{
    parser->in_function = true;
    TRY(parse_block(parser, &function->body));
    parser->in_function = false;
    function->end = (int)(parser->previous_end - parser->lexer.script->text);
    return check_result(parser, function->body, function->end - 1);
}

enum status parse_function(struct script_parser *parser, struct statement *statement)
{
    if (parser->n_blocks > 0)
        return FAIL_HERE(parser,
                         "a function cannot be defined inside a function, a loop or an 'if'");
    struct function *function = parser_alloc(parser, sizeof(*function));
    if (!function)
        return E_MEMORY;
    statement->kind = STATEMENT_FUNCTION;
    statement->function = function;
    function->start = statement->offset;
    while (parser_at(parser, "@")) {
        TRY(parse_decorator(parser, function));
        TRY(parser_skip_newlines(parser));
    }
    TRY(parser_expect(parser, "fn", function->device ? "after the device" : "after '@batch'"));
    struct parser_list targets = {0};
    TRY(parse_target(parser, "the function's name", &targets));
    TRY(parser_set_targets(parser, statement, &targets));
    function->symbol = statement->targets[0];
    TRY(parse_params(parser, function));
    return parse_function_body(parser, function);
}
