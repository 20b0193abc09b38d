/* Whether a piece of text may call grad, itself or through stored functions. */
#include "interp/trace.h"
#include "tensor/gradient/variable.h"

struct search {
    struct trace *t;
    VECTOR(const struct script *) functions; /* those reached, each once */
    bool found;
};

static void search_name(struct search *search, const char *name)
{
    struct graph *g = &search->t->graph;
    struct global *global = globals_find(search->t, name);
    search->found |= name_is_grad(name);
    if (!global || !global->value || global->value->kind != VALUE_FUNCTION ||
        global->visit == g->visit)
        return;
    global->visit = g->visit;
    VECTOR_PUSH(g, search->functions, global->value->script);
}

static void search_expression(struct search *search, const struct expr *expr)
{
    if (!expr)
        return;
    if (expr->kind == EXPR_CALL)
        search_name(search, search->t->frame->script->symbols[expr->symbol].name);
    search_expression(search, expr->base);
    for (int i = 0; i < expr->n_items; i++)
        search_expression(search, expr->items[i].value);
}

static void search_block(struct search *search, const struct block *block)
{
    for (int i = 0; i < block->n_statements; i++) {
        search_expression(search, block->statements[i].place);
        search_expression(search, block->statements[i].value);
        search_block(search, &block->statements[i].body);
    }
}

bool block_mentions_grad(struct trace *t, const struct block *block)
{
    struct search search = {t};
    t->graph.visit++;
    search_block(&search, block);
    for (int i = 0; i < search.functions.count; i++)
        for (int k = 0; k < search.functions.items[i]->n_symbols; k++)
            search_name(&search, search.functions.items[i]->symbols[k].name);
    return search.found;
}
