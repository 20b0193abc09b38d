/* Loops and conditions. Only `for` is a keyword. `if`, `else`, `while`, `break` and `continue` are
 * names too, so each is taken as control only where no statement that uses the name could stand. */
#include "lang/parser.h"

/* Reads tokens without taking them. A mistake reads as the end, and is met again when they are
 * taken. */
struct lookahead {
    struct lexer lexer;
    struct token token;
};

static void look_further(struct lookahead *ahead)
{
    struct error ignored = {0};
    ahead->lexer.err = &ignored;
    if (lexer_next(&ahead->lexer, &ahead->token) != OK)
        ahead->token.kind = TOKEN_END;
    ahead->lexer.err = NULL;
    error_clear(&ignored);
}

static void look_past_newlines(struct lookahead *ahead)
{
    while (ahead->token.kind == TOKEN_NEWLINE)
        look_further(ahead);
}

/* Whether the token can begin a condition, but cannot follow a name in an expression. */
static bool only_begins_operand(const struct token *token)
{
    if (token->kind == TOKEN_KEYWORD)
        return !token_is(token, "and") && !token_is(token, "or") && !token_is(token, "in");
    return token->kind == TOKEN_PUNCTUATION ? token_is(token, "~") : !token_ends_statement(token);
}

/* `if (a)`, `if [a][0]` and `if -a` are expressions, unless a brace follows, which none holds. */
static bool begins_condition(struct lookahead *ahead)
{
    look_further(ahead);
    if (only_begins_operand(&ahead->token))
        return true;
    while (!token_ends_statement(&ahead->token) && !token_is(&ahead->token, "{"))
        look_further(ahead);
    look_past_newlines(ahead);
    return token_is(&ahead->token, "{");
}

/* Whether `else if` or `else {` comes next, perhaps on a later line. */
static bool before_else(const struct script_parser *parser)
{
    if (parser->token.kind != TOKEN_NEWLINE && !parser_at_name(parser, "else"))
        return false;
    struct lookahead ahead = {parser->lexer, parser->token};
    look_past_newlines(&ahead);
    if (!token_is_name(&ahead.token, "else"))
        return false;
    look_further(&ahead);
    if (token_is_name(&ahead.token, "if"))
        return true;
    look_past_newlines(&ahead);
    return token_is(&ahead.token, "{");
}

static bool at_jump(const struct script_parser *parser)
{
    return parser_at_name(parser, "break") || parser_at_name(parser, "continue");
}

bool parser_at_control(const struct script_parser *parser)
{
    if (parser_at_name(parser, "if") || parser_at_name(parser, "while"))
        return begins_condition(&(struct lookahead){parser->lexer, parser->token});
    if (parser->n_loops == 0 || !at_jump(parser))
        return parser_at(parser, "for") || before_else(parser);
    struct lookahead ahead = {parser->lexer, parser->token};
    look_further(&ahead);
    return token_ends_statement(&ahead.token);
}

static enum status parse_loop_body(struct script_parser *parser, struct statement *loop)
{
    int n_conditions = parser->n_conditions;
    parser->n_loops++;
    TRY(parse_block(parser, &loop->body));
    parser->n_loops--;
    loop->conditional = loop->kind == STATEMENT_WHILE || parser->n_conditions > n_conditions;
    return OK;
}

static enum status parse_for(struct script_parser *parser, struct statement *statement)
{
    struct parser_list targets = {0};
    statement->kind = STATEMENT_FOR;
    TRY(parser_advance(parser));
    TRY(parse_target(parser, "a name for the loop's counter", &targets));
    TRY(parser_set_targets(parser, statement, &targets));
    TRY(parser_expect(parser, "in", "after the loop's counter"));
    if (!parser_at_name(parser, "range"))
        return FAIL_EXPECTED(parser, "range(...)");
    TRY(parser_advance(parser));
    if (!parser_at(parser, "("))
        return FAIL_EXPECTED(parser, "'(' after 'range'");
    TRY(parse_tuple(parser, &statement->value));
    if (statement->value->n_items < 1 || statement->value->n_items > 3)
        return FAIL_AT(parser, statement->value->offset, "range takes 1 to 3 arguments, not %d",
                       statement->value->n_items);
    return parse_loop_body(parser, statement);
}

/* The present token is `if` or `while`. */
static enum status parse_condition(struct script_parser *parser, const struct expr **condition)
{
    parser->n_conditions++;
    TRY(parser_advance(parser));
    if (parser_at(parser, "{"))
        return FAIL_EXPECTED(parser, "a condition");
    TRY(parse_expression(parser, condition));
    if (parser_at(parser, "="))
        return FAIL_HERE(parser, "'=' cannot stand here; write '==' to compare");
    if (parser_at(parser, ":") || parser_at_name(parser, "then") || parser_at_name(parser, "do"))
        return FAIL_HERE(parser, "the body goes in braces, straight after the condition: { ... }");
    return OK;
}

static enum status parse_while(struct script_parser *parser, struct statement *statement)
{
    statement->kind = STATEMENT_WHILE;
    TRY(parse_condition(parser, &statement->value));
    return parse_loop_body(parser, statement);
}

/* The arms are a flat list, so a chain of any length is as shallow as one `if`. */
static enum status parse_if(struct script_parser *parser, struct statement *statement)
{
    struct parser_list branches = {0};
    for (;;) {
        struct branch branch = {0};
        if (parser_at_name(parser, "if"))
            TRY(parse_condition(parser, &branch.condition));
        TRY(parse_block(parser, &branch.body));
        branch.end = (int)(parser->previous_end - parser->lexer.script->text);
        TRY(parser_append(parser, &branches, &branch, sizeof(branch)));
        if (!branch.condition || !before_else(parser))
            break;
        TRY(parser_skip_newlines(parser));
        TRY(parser_advance(parser));
    }
    statement->kind = STATEMENT_IF;
    statement->branches = branches.items;
    statement->n_branches = branches.count;
    return OK;
}

/* The word alone is also an expression, but only in a `for` outside any function or condition. */
static enum status parse_jump(struct script_parser *parser, struct statement *statement)
{
    statement->kind = parser_at_name(parser, "break") ? STATEMENT_BREAK : STATEMENT_CONTINUE;
    if (parser->in_function || parser->n_conditionals > 0)
        return parser_advance(parser);
    return parse_expression(parser, &statement->value);
}

enum status parse_control(struct script_parser *parser, struct statement *statement)
{
    if (parser_at(parser, "for"))
        return parse_for(parser, statement);
    if (at_jump(parser))
        return parse_jump(parser, statement);
    if (parser_at_name(parser, "else"))
        return FAIL_HERE(parser, "this 'else' follows no 'if'");
    parser->n_conditionals++;
    TRY(parser_at_name(parser, "if") ? parse_if(parser, statement)
                                     : parse_while(parser, statement));
    parser->n_conditionals--;
    return OK;
}
