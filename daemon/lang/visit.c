#include "lang/visit.h"

bool visit_expression(struct syntax_visitor *visitor, const struct expr *expr)
{
    if (!expr)
        return false;
    enum visit_action action =
        visitor->expression ? visitor->expression(visitor, expr) : VISIT_PARTS;
    if (action != VISIT_PARTS)
        return action == VISIT_STOP;
    bool stopped = visit_expression(visitor, expr->base);
    for (int i = 0; i < expr->n_items && !stopped; i++)
        stopped = visit_expression(visitor, expr->items[i].value);
    return stopped;
}

static bool visit_statement(struct syntax_visitor *visitor, const struct statement *statement)
{
    enum visit_action action =
        visitor->statement ? visitor->statement(visitor, statement) : VISIT_PARTS;
    if (action != VISIT_PARTS)
        return action == VISIT_STOP;
    for (int i = 0; i < statement->n_branches; i++)
        if (visit_expression(visitor, statement->branches[i].condition) ||
            visit_block(visitor, statement->branches[i].body))
            return true;
    return visit_expression(visitor, statement->place) ||
           visit_expression(visitor, statement->value) || visit_block(visitor, statement->body);
}

bool visit_block(struct syntax_visitor *visitor, struct statement_block block)
{
    for (int i = 0; i < block.n_statements; i++)
        if (visit_statement(visitor, &block.statements[i]))
            return true;
    return false;
}
