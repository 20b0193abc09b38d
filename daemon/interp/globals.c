#include "interp/globals.h"

#include <string.h>

#include "interp/dry_trace.h"
#include "tensor/gradient/variable.h"

struct global *globals_find(const struct trace *t, const char *name)
{
    struct global *global = NULL;
    HASH_FIND_STR(t->globals, name, global);
    return global;
}

/* Hashes the text once, since a model mentions hundreds of names in every request. */
static void gather_name(struct trace *t, const char *text, bool may_write)
{
    unsigned length = (unsigned)strlen(text), hash;
    const struct name *name;
    struct global *global;
    HASH_VALUE(text, length, hash);
    HASH_FIND_BYHASHVALUE(hh, t->names->table, text, length, hash, name);
    if (!name && !may_write)
        return;
    HASH_FIND_BYHASHVALUE(hh, t->globals, text, length, hash, global);
    if (global)
        return;
    global = GRAPH_NEW(&t->graph, struct global, 1);
    global->name = text;
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, t->globals, text, length, hash, global);
    if (!global->hh.tbl)
        graph_fail_memory(&t->graph);
    global->value = value_ref(name ? name->value : NULL);
    global->was_claimed = name && name->claims[CLAIM_VALUE];
    if (may_write)
        LL_PREPEND2(t->written, global, next_written);
}

static void gather_script(struct trace *t, const struct script *script, bool may_write)
{
    for (int i = 0; i < script->n_symbols; i++) {
        const struct symbol *symbol = &script->symbols[i];
        t->graph.differentiates |= name_is_grad(symbol->name);
        gather_name(t, symbol->name, may_write && symbol->assigned);
    }
}

void globals_gather(struct trace *t, const struct names *names, const struct script *script,
                    const char *name, bool may_write)
{
    t->names = names;
    if (script)
        gather_script(t, script, may_write);
    else if (name)
        gather_name(t, name, false);
    /* New names go at the end of the table, so this loop reaches them too. */
    for (struct global *global = t->globals; global; global = global->hh.next)
        if (global->value && global->value->kind == VALUE_FUNCTION)
            gather_script(t, global->value->script, false);
}

void globals_check_not_lost(struct trace *t, const char *name)
{
    struct error err = {0};
    if (t->names && names_check_not_lost(t->names, name, &err) != OK)
        graph_fail_with(&t->graph, &err);
}

void globals_fini(struct trace *t)
{
    for (struct global *global = t->globals; global; global = global->hh.next)
        value_unref(global->value);
    HASH_CLEAR(hh, t->globals);
    t->written = NULL;
}

struct object global_read(struct trace *t, struct global *global)
{
    struct graph *g = &t->graph;
    if (global->variable.set)
        return global->variable.object;
    t->load(t->load_context, global->value);
    if (!value_is_data(global->value))
        graph_fail(g, E_TYPE, "'%s' is %s, not an array; call it as %s(...)", global->name,
                   value_kind_phrase(global->value->kind), global->name);
    struct scope *current = g->scope;
    g->scope = &g->root; /* so that it serves every iteration of a loop */
    variable_set(t, &global->variable, object_from_value(g, global->value));
    global->variable.object.free = global->free;
    g->scope = current;
    if (g->dry)
        dry_trace_name(t, global->name, NULL, global->variable.object);
    return global->variable.object;
}

static bool is_plain(struct object object)
{
    return object_is_number(object) || object.kind == OBJECT_STRING;
}

void global_assign(struct trace *t, struct global *global, struct object object)
{
    object.literal = false;
    bool is_list = object.was_plain_list || object_is_plain_list(&t->graph, object);
    if (!is_plain(object))
        object = object_as_variable(&t->graph, object_finish(&t->graph, object));
    object.was_plain_list = is_list;
    variable_set(t, &global->variable, object);
    if (t->graph.dry)
        dry_trace_name(t, global->name, NULL, object);
    global->assigned = true;
}

void global_define(struct trace *t, struct global *global, const struct function *function)
{
    struct graph *g = &t->graph;
    struct value *value = graph_hold_value(g, value_new(VALUE_FUNCTION, 0));
    struct error err = {0};
    if (function_extract(t->frame->script, function, &value->script, &err) != OK)
        graph_fail_with(g, &err);
    /* Objects made from the old value still point into it. */
    struct value *old = global->value;
    global->value = value_ref(value);
    if (old)
        graph_hold_value(g, old);
    global->variable.set = false;
    global->assigned = true;
}

void global_finish(struct trace *t, struct global *global)
{
    struct object *object = &global->variable.object;
    if (!global->variable.set || !is_plain(*object))
        return;
    *object = object_pin(&t->graph, *object);
    global->number.known = true;
    if (object->kind == OBJECT_FLOAT)
        global->number.value.f = object->real;
    else if (object->kind != OBJECT_STRING)
        global->number.value.u = (uint64_t)object->integer;
    *object = object_finish(&t->graph, *object);
}

struct value *global_value(struct trace *t, const struct global *global)
{
    if (!global->variable.set)
        return global->value;
    struct value *value = object_to_value(&t->graph, global->variable.object);
    value->number = global->number;
    value->number.is_list = global->variable.object.was_plain_list;
    return value;
}
