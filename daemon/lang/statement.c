/* Statements, and the rules about where each may stand. */
#include <stdio.h>

#include "lang/habits.h"
#include "lang/parser.h"

enum status parse_block(struct script_parser *parser, struct statement_block *block)
{
    TRY(parser_skip_newlines(parser));
    TRY(parser_expect(parser, "{", "to begin the body"));
    parser->n_blocks++;
    TRY(parse_statements(parser, block));
    parser->n_blocks--;
    return parser_expect(parser, "}", "to end the body");
}

enum status parser_set_targets(struct script_parser *parser, struct statement *statement,
                               const struct parser_list *targets)
{
    statement->targets = targets->items;
    statement->n_targets = targets->count;
    identifier_list_start(parser);
    for (int i = 0; i < statement->n_targets; i++) {
        struct symbol *symbol = parser_symbol(parser, statement->targets[i]);
        if (identifier_repeats(parser, symbol->name))
            return FAIL_AT(parser, statement->offset, "'%s' is assigned twice", symbol->name);
    }
    return OK;
}

enum status parse_target(struct script_parser *parser, const char *role,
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
    TRY(parser_set_targets(parser, statement, &targets));
    TRY(parser_expect(parser, "=", "after the name"));
    return parse_expressions(parser, &statement->value);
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
    return parser_set_targets(parser, statement, &targets);
}

static enum status parse_statement(struct script_parser *parser, struct statement *statement)
{
    const struct token *token = &parser->token;
    if (token->kind == TOKEN_KEYWORD && lexer_before_equals(&parser->lexer))
        return FAIL_HERE(parser, "'%.*s' is a keyword, so it cannot be a name", token->length,
                         token->start);
    if (parser_at(parser, "let"))
        return parse_let(parser, statement);
    if (parser_at_control(parser))
        return parse_control(parser, statement);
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

static bool at_block_end(const struct script_parser *parser)
{
    return parser->token.kind == TOKEN_END || parser_at(parser, "}");
}

/* Another language's keyword is a name here, so it shows as the statement's value or as the token
 * after that. */
static enum status check_statement_end(struct script_parser *parser,
                                       const struct statement *statement)
{
    if (token_ends_statement(&parser->token) || parser->previous_end[-1] == '}')
        return OK;
    const struct expr *value = statement->value;
    const char *advice = NULL;
    if (value->kind == EXPR_NAME || (value->kind == EXPR_CALL && parser_at(parser, "{")))
        advice = habit_find(HABIT_STATEMENT, parser_symbol(parser, value->symbol)->name);
    if (advice)
        return FAIL_AT(parser, value->offset, "%s", advice);
    char word[MAX_QUOTED_BYTES];
    snprintf(word, sizeof(word), "%.*s", parser->token.length, parser->token.start);
    if ((advice = habit_find(HABIT_STATEMENT, word)))
        return FAIL_HERE(parser, "%s", advice);
    return FAIL_EXPECTED(parser, "an operator, ';' or a new line");
}

enum status parse_statements(struct script_parser *parser, struct statement_block *block)
{
    struct parser_list statements = {0};
    while (!at_block_end(parser)) {
        if (token_ends_statement(&parser->token)) {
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
