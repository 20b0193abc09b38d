/* The names that stored functions use, and that a restart would not bring back as they are. */
#include "lang/visit.h"
#include "request/request_job.h"
#include "request/saving.h"

struct reached_name {
    const struct name *name;
    UT_hash_handle hh;
};

struct use_search {
    struct syntax_visitor visitor;
    struct request *request;
    struct reached_name *reached;
    const struct script *script; /* being visited */
    bool *is_local;              /* for each of its symbols */
};

static enum status reach(struct use_search *search, const struct name *name)
{
    struct reached_name *reached = NULL;
    HASH_FIND_PTR(search->reached, &name, reached);
    if (reached || !name || !name->value)
        return OK;
    reached = request_alloc(search->request, sizeof(*reached));
    if (!reached)
        return E_MEMORY;
    reached->name = name;
    HASH_ADD_PTR(search->reached, name, reached);
    return reached->hh.tbl ? OK : FAIL_MEMORY(request_error(search->request));
}

static const struct name *find_name(const struct use_search *search, const char *text)
{
    return names_find(&search->request->session->engine->names, text);
}

static enum visit_action on_expression(struct syntax_visitor *visitor, const struct expr *expr)
{
    struct use_search *search = CONTAINER_OF(visitor, struct use_search, visitor);
    bool is_call = expr->kind == EXPR_CALL;
    if (!is_call && (expr->kind != EXPR_NAME || search->is_local[expr->symbol]))
        return VISIT_PARTS;
    const struct name *name = find_name(search, search->script->symbols[expr->symbol].name);
    /* An array named `sum` has nothing to do with a call of the built-in. */
    if (is_call && name && name->value && value_is_data(name->value))
        return VISIT_PARTS;
    return reach(search, name) == OK ? VISIT_PARTS : VISIT_STOP;
}

/* In `let w = 2 * w`, the second `w` is still the stored one. */
static enum visit_action on_statement(struct syntax_visitor *visitor,
                                      const struct statement *statement)
{
    struct use_search *search = CONTAINER_OF(visitor, struct use_search, visitor);
    if (visit_expression(visitor, statement->place) || visit_expression(visitor, statement->value))
        return VISIT_STOP;
    for (int i = 0; i < statement->n_targets; i++)
        search->is_local[statement->targets[i]] = true;
    return visit_block(visitor, statement->body) ? VISIT_STOP : VISIT_SKIP;
}

static enum status search_function(struct use_search *search, const struct script *script)
{
    const struct function *function = script_function(script);
    search->script = script;
    search->is_local = request_alloc(search->request, (size_t)script->n_symbols * sizeof(bool));
    if (!search->is_local)
        return E_MEMORY;
    for (int i = 0; i < function->n_params; i++) {
        if (visit_expression(&search->visitor, function->params[i].default_value))
            return E_MEMORY;
        search->is_local[function->params[i].symbol] = true;
    }
    return visit_block(&search->visitor, function->body) ? E_MEMORY : OK;
}

static enum status gather(struct use_search *search, const char *const *names, int count,
                          struct name_list *unsaved)
{
    for (int i = 0; i < count; i++)
        TRY(reach(search, find_name(search, names[i])));
    const unsigned n_given = HASH_COUNT(search->reached);
    /* New names go at the end of the table, so this loop reaches them too. */
    for (const struct reached_name *each = search->reached; each; each = each->hh.next)
        if (each->name->value->kind == VALUE_FUNCTION)
            TRY(search_function(search, each->name->value->script));
    unsaved->items =
        request_alloc(search->request, (HASH_COUNT(search->reached) + 1) * sizeof(struct name *));
    if (!unsaved->items)
        return E_MEMORY;
    unsigned place = 0;
    for (const struct reached_name *each = search->reached; each; each = each->hh.next, place++)
        if (place >= n_given && (!each->name->copy || each->name->changed))
            unsaved->items[unsaved->count++] = each->name;
    return OK;
}

enum status request_find_unsaved(struct request *request, const char *const *names, int count,
                                 struct name_list *unsaved)
{
    *unsaved = (struct name_list){0};
    struct use_search search = {{on_statement, on_expression}, request};
    enum status status = gather(&search, names, count, unsaved);
    HASH_CLEAR(hh, search.reached);
    return status;
}
