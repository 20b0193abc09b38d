/* Finds the temporaries that may be used after the block that made them. A loop need not compute
 * the others when an iteration ends. The same search finds the names that a script may store,
 * and where each symbol is read for the last time. */
#include "base/task.h"
#include "lang/parser.h"
#include "lang/visit.h"

struct escape_search {
    struct syntax_visitor visitor;
    struct symbol *symbols;
    int *n_lets; /* by symbol: how many precede the present statement in the open blocks */
    bool in_function;
    int n_loops; /* that are open */
};

static void note_use(struct escape_search *search, int symbol)
{
    search->symbols[symbol].escapes |= search->n_lets[symbol] == 0;
}

static enum visit_action note_name(struct syntax_visitor *visitor, const struct expr *expr)
{
    task_share(1);
    struct escape_search *search = CONTAINER_OF(visitor, struct escape_search, visitor);
    if (expr->kind == EXPR_NAME) {
        note_use(search, expr->symbol);
        search->symbols[expr->symbol].last_read = search->n_loops > 0 ? NULL : expr;
    }
    return VISIT_PARTS;
}

static void count_lets(struct escape_search *search, const struct statement *statement,
                       enum statement_kind kind, int change)
{
    task_share(1);
    for (int i = 0; statement->kind == kind && i < statement->n_targets; i++)
        search->n_lets[statement->targets[i]] += change;
}

static void note_stores(struct escape_search *search, const struct statement *statement)
{
    if (search->in_function || statement->kind == STATEMENT_LET || statement->kind == STATEMENT_FOR)
        return;
    for (int i = 0; i < statement->n_targets; i++) {
        int symbol = statement->targets[i];
        search->symbols[symbol].assigned |= statement->function || search->n_lets[symbol] == 0;
    }
}

static void search_statements(struct escape_search *search, struct statement_block block);

static void search_statement(struct escape_search *search, const struct statement *statement)
{
    note_stores(search, statement);
    bool is_loop = statement->kind == STATEMENT_FOR || statement->kind == STATEMENT_WHILE;
    search->n_loops += is_loop;
    visit_expression(&search->visitor, statement->place);
    visit_expression(&search->visitor, statement->value);
    /* What `x = ...` changes depends on whether there is a temporary x. */
    for (int i = 0; statement->kind == STATEMENT_ASSIGN && i < statement->n_targets; i++)
        note_use(search, statement->targets[i]);
    for (int i = 0; i < statement->n_branches; i++) {
        visit_expression(&search->visitor, statement->branches[i].condition);
        search_statements(search, statement->branches[i].body);
    }
    count_lets(search, statement, STATEMENT_FOR, 1);
    search_statements(search, statement->body);
    if (statement->function) {
        search->in_function = true;
        search_statements(search, statement->function->body);
        search->in_function = false;
    }
    count_lets(search, statement, STATEMENT_FOR, -1);
    search->n_loops -= is_loop;
}

static void search_statements(struct escape_search *search, struct statement_block block)
{
    for (int i = 0; i < block.n_statements; i++) {
        search_statement(search, &block.statements[i]);
        count_lets(search, &block.statements[i], STATEMENT_LET, 1);
    }
    for (int i = 0; i < block.n_statements; i++)
        count_lets(search, &block.statements[i], STATEMENT_LET, -1);
}

enum status parser_find_escapes(struct script_parser *parser, struct statement_block body)
{
    struct escape_search search = {
        {.expression = note_name},
        parser->symbols.items,
        parser_alloc(parser, ((size_t)parser->symbols.count + 1) * sizeof(int))};
    if (!search.n_lets)
        return E_MEMORY;
    search_statements(&search, body);
    return OK;
}
