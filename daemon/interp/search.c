#include "interp/search.h"

#include "interp/globals.h"

void search_follow(struct call_search *search, const char *name)
{
    struct trace *t = search->trace;
    struct global *global = globals_find(t, name);
    if (!global || !global->value || global->value->kind != VALUE_FUNCTION ||
        global->last_search == t->n_searches)
        return;
    global->last_search = t->n_searches;
    VECTOR_PUSH(&t->graph, search->functions, global->value->script);
}

static enum visit_action note_place(struct syntax_visitor *visitor,
                                    const struct statement *statement)
{
    CONTAINER_OF(visitor, struct call_search, visitor)->place = statement->place;
    return VISIT_PARTS;
}

static enum visit_action offer_call(struct syntax_visitor *visitor, const struct expr *expr)
{
    struct call_search *search = CONTAINER_OF(visitor, struct call_search, visitor);
    if (search->skips_places && expr == search->place)
        return VISIT_SKIP;
    if (expr->kind != EXPR_CALL)
        return VISIT_PARTS;
    return search->call(search, search->script->symbols[expr->symbol].name, expr);
}

static void begin(struct trace *t, struct call_search *search)
{
    t->n_searches++;
    search->trace = t;
    search->visitor = (struct syntax_visitor){note_place, offer_call};
    search->script = t->frame->script;
}

/* The list grows as its functions reach others. */
static bool search_functions(struct call_search *search)
{
    for (int i = 0; i < search->functions.count; i++) {
        const struct script *script = search->script = search->functions.items[i];
        enum visit_action action =
            search->function ? search->function(search, script) : VISIT_PARTS;
        if (action == VISIT_STOP ||
            (action == VISIT_PARTS && visit_block(&search->visitor, script_function(script)->body)))
            return true;
    }
    return false;
}

bool search_expression(struct trace *t, struct call_search search, const struct expr *expr)
{
    begin(t, &search);
    return visit_expression(&search.visitor, expr) || search_functions(&search);
}

bool search_block(struct trace *t, struct call_search search, struct statement_block block)
{
    begin(t, &search);
    return visit_block(&search.visitor, block) || search_functions(&search);
}
