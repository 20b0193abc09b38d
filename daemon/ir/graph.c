#include "ir/graph.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/task.h"
#include "ir/dry_run.h"
#include "ir/primitives.h"

enum {
    SCOPE_LIMIT_BYTES = 512 << 20,
    ROOT_BLOCK_BYTES = 8 << 10, /* so that tracing a small request calls malloc once */
    BYTES_PER_STEP = 256,
    USUAL_TEXT_BYTES = 256,
};

struct scope_holding {
    struct scope_holding *next;
    void *thing;
    void (*release)(void *thing);
};

static void scope_init(struct scope *scope, uint64_t first_id)
{
    *scope = (struct scope){.arena.limit_bytes = SCOPE_LIMIT_BYTES, .first_id = first_id};
}

static void scope_fini(struct scope *scope)
{
    for (struct node *node = scope->nodes; node; node = node->older) {
        task_share(1);
        buffer_unref(node->memory.buffer);
    }
    for (struct scope_holding *holding = scope->holdings; holding; holding = holding->next) {
        task_share(1);
        holding->release(holding->thing);
    }
    arena_fini(&scope->arena);
}

struct scope *scope_new(struct graph *g)
{
    struct scope *scope = malloc(sizeof(*scope));
    if (!scope)
        graph_fail_memory(g);
    scope_init(scope, g->next_id);
    LL_PREPEND2(g->scopes, scope, older);
    return scope;
}

void scope_free(struct graph *g, struct scope *scope)
{
    LL_DELETE2(g->scopes, scope, older);
    scope_fini(scope);
    free(scope);
}

void graph_init(struct graph *g, struct runner *runner, struct device_set *devices,
                struct device *device, struct error *err)
{
    *g = (struct graph){.runner = runner, .devices = devices, .next_id = 1, .err = err};
    g->device = g->default_device = device ? device : device_set_at(devices, 0);
    g->scope = &g->root;
    scope_init(&g->root, g->next_id);
    g->root.arena.min_block_bytes = ROOT_BLOCK_BYTES;
}

void graph_fini(struct graph *g)
{
    while (g->scopes)
        scope_free(g, g->scopes);
    scope_fini(&g->root);
}

enum status graph_try(struct graph *g, void (*body)(struct graph *g, void *context), void *context)
{
    if (g->err->status != OK)
        return g->err->status;
    if (setjmp(g->escape) == 0)
        body(g, context);
    return g->err->status;
}

void graph_abort(struct graph *g)
{
    longjmp(g->escape, 1);
}

void graph_fail_with(struct graph *g, struct error *err)
{
    struct text text = {0};
    g->runner->describe_site(&g->site, error_message(err), &text);
    struct error *to = dry_run_doubts(g->dry, err->status) ? &g->dry->skipped : g->err;
    error_set(to, err->status, "%s", text.failed ? error_message(err) : text_string(&text));
    text_fini(&text);
    error_clear(err);
    graph_abort(g);
}

void graph_fail(struct graph *g, enum status status, const char *format, ...)
{
    struct error err = {0};
    va_list args;
    va_start(args, format);
    error_setv(&err, status, format, args);
    va_end(args);
    graph_fail_with(g, &err);
}

void graph_fail_memory(struct graph *g)
{
    (void)FAIL_MEMORY(g->err);
    graph_abort(g);
}

void *graph_alloc(struct graph *g, size_t count, size_t size_bytes)
{
    graph_spend(g, 1 + count * size_bytes / BYTES_PER_STEP);
    struct arena *arena = &g->scope->arena;
    void *memory = arena_array(arena, count, size_bytes);
    if (memory)
        return memory;
    if ((double)count * (double)size_bytes + (double)arena->total_bytes >
        SCOPE_LIMIT_BYTES - (1 << 20))
        graph_fail(g, E_LIMIT, "the pipeline is too large: preparing it takes more than %s",
                   size_text(SCOPE_LIMIT_BYTES).text);
    graph_fail_memory(g);
}

void *graph_grow(struct graph *g, void *items, int count, int *capacity, size_t size_bytes)
{
    *capacity = MAX(8, 2 * count);
    void *larger = graph_alloc(g, (size_t)*capacity, size_bytes);
    return count ? memcpy(larger, items, (size_t)count * size_bytes) : larger;
}

char *graph_printf(struct graph *g, const char *format, ...)
{
    char usual[USUAL_TEXT_BYTES];
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(usual, sizeof(usual), format, args) + 1;
    va_end(args);
    char *text = graph_alloc(g, size, 1);
    if (size <= sizeof(usual))
        return memcpy(text, usual, size);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

void graph_hold(struct graph *g, void *thing, void (*release)(void *thing))
{
    struct scope_holding *holding = arena_alloc(&g->scope->arena, sizeof(*holding));
    if (!holding) {
        release(thing);
        graph_fail_memory(g);
    }
    *holding = (struct scope_holding){g->scope->holdings, thing, release};
    g->scope->holdings = holding;
}

struct device *graph_find_device(struct graph *g, const char *name)
{
    struct device *device = NULL;
    struct error err = {0};
    if (device_set_find(g->devices, name, &device, &err) != OK)
        graph_fail_with(g, &err);
    return device;
}

void graph_realize(struct graph *g, struct node *const *nodes, int count)
{
    g->runner->realize(g->runner, nodes, count, NONE_DYING);
}

bool graph_read(struct graph *g, struct node *const *nodes, int count, union scalar *values)
{
    if (g->dry)
        return dry_run_read(g, nodes, count, values);
    struct node_list unknown = {0};
    for (int i = 0; i < count; i++)
        if (!node_was_read(nodes[i]))
            VECTOR_PUSH(g, unknown, nodes[i]);
    if (unknown.count) {
        graph_realize(g, unknown.items, unknown.count);
        g->runner->read(g->runner, unknown.items, unknown.count, values);
    }
    for (int i = 0; i < unknown.count; i++)
        node_set_note(g, unknown.items[i], NOTE_READ_VALUE, (union node_word){.scalar = values[i]});
    for (int i = 0; i < count; i++)
        values[i] = nodes[i]->kind == NODE_SCALAR ? node_scalar_value(g, nodes[i])
                                                  : node_note(nodes[i], NOTE_READ_VALUE)->scalar;
    return true;
}

void graph_read_arrays(struct graph *g, struct node *const *nodes, int count, const void **elements)
{
    struct node **flat = GRAPH_NEW(g, struct node *, count);
    void **copies = GRAPH_NEW(g, void *, count);
    g->is_recorded = false;
    graph_realize(g, nodes, count);
    for (int i = 0; i < count; i++) {
        flat[i] = node_contiguous(g, nodes[i]);
        elements[i] = copies[i] =
            graph_alloc(g, (size_t)nodes[i]->count + 1, type_size(nodes[i]->type));
    }
    graph_realize(g, flat, count);
    g->runner->read_arrays(g->runner, flat, count, copies);
}

void graph_share_time(struct graph *g)
{
    task_spend(g->n_steps);
    g->n_steps = 0;
    if (task_is_overdue() && !g->never_yields)
        g->runner->yield(g->runner);
}
