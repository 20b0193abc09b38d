/* Finding the writes that can be made in place. */
#include <string.h>

#include "ir/array_write.h"
#include "ir/primitives.h"
#include "request/in_place.h"
#include "tensor/object.h"

struct patch_search {
    struct graph_run *run;
    struct patched_array *arrays;
    int n_patches;
};

/* The base's elements that `write` replaces. A skipped position reads the first. */
static struct node *replaced_by(struct graph *g, const struct array_write *write, struct node *base)
{
    if (!write->positions)
        return node_view(g, base, &write->elements->shape, &write->layout);
    return node_gather(g, base, node_binary_int(g, OP_MAX, write->positions, 0));
}

/* In memory of its own, so that one kernel writes both the new elements and the old. */
static struct patch_part part_of(struct graph *g, struct node *node, struct device *device)
{
    return (struct patch_part){node ? node_copy(g, node_pin(g, node, device)) : NULL};
}

static struct patch *patch_new(struct graph_run *run, const struct array_write *write,
                               struct node *base)
{
    struct patch *patch = run_alloc(run, sizeof(*patch));
    *patch = (struct patch){
        .elements = part_of(run->g, write->elements, base->device),
        .replaced = part_of(run->g, replaced_by(run->g, write, base), base->device),
        .positions = part_of(run->g, write->positions, base->device),
        .layout = write->layout,
    };
    return patch;
}

static void consider_plane(struct patch_search *search, const struct global *global, int index,
                           int plane, struct node *result)
{
    if (!result || !copy_is_worth_avoiding(result, 0))
        return;
    struct write_chain chain;
    write_chain_find(&chain, result);
    struct node *base = chain.base;
    int64_t n_written = 0;
    for (int i = 0; i < chain.count; i++)
        n_written += chain.writes[i].elements->count;
    const struct buffer *own = patched_view(global->value, index, plane)->buffer;
    if (chain.count == 0 || search->n_patches + chain.count > MAX_PATCHES ||
        !copy_is_worth_avoiding(result, n_written) || !own || base->memory.buffer != own ||
        !layout_is_contiguous(&base->memory.layout, &base->shape))
        return;

    struct patched_array *array = run_alloc(search->run, sizeof(*array));
    size_t name_bytes = strlen(global->name) + 1;
    *array = (struct patched_array){
        .name = memcpy(run_alloc(search->run, name_bytes), global->name, name_bytes),
        .old = global->value,
        .index = index,
        .plane = plane,
        .type = result->type,
        .shape = result->shape,
        .memory = {base->memory.buffer, layout_contiguous(&result->shape)},
        .first_write = chain.writes[chain.count - 1].node,
        .result = result,
    };
    array->memory.layout.offset = base->memory.layout.offset;
    for (int i = 0; i < chain.count; i++) {
        struct patch *patch = patch_new(search->run, &chain.writes[i], base);
        LL_PREPEND(array->patches, patch);
    }
    LL_PREPEND(search->arrays, array);
    search->n_patches += chain.count;
}

static void consider_name(struct patch_search *search, const struct global *global)
{
    if (!value_is_data(global->value))
        return;
    const struct object *object = &global->variable.object;
    bool is_table = object->kind == OBJECT_TABLE;
    int count = MIN(is_table ? object->table.n_columns : 1, value_array_count(global->value));
    for (int index = 0; index < count; index++) {
        const struct tensor *tensor = is_table ? &object->table.columns[index] : &object->tensor;
        graph_spend(search->run->g, 1);
        for (int plane = 0; plane < MAX_PLANES; plane++)
            consider_plane(search, global, index, plane, tensor->planes[plane]);
        consider_plane(search, global, index, MAX_PLANES, tensor->valid);
    }
}

static void add_parts(struct graph *g, const struct patched_array *array, struct node_list *nodes)
{
    for (const struct patch *patch = array->patches; patch; patch = patch->next) {
        VECTOR_PUSH(g, *nodes, patch->elements.node);
        VECTOR_PUSH(g, *nodes, patch->replaced.node);
        if (patch->positions.node)
            VECTOR_PUSH(g, *nodes, patch->positions.node);
    }
}

/* `roots` with the patches of each array in place of one mention of it. */
static struct node_list swap_roots(struct graph *g, struct node_list roots,
                                   const struct patched_array *arrays)
{
    struct node_list swapped = {roots.count, roots.count, GRAPH_NEW(g, struct node *, roots.count)};
    memcpy(swapped.items, roots.items, (size_t)roots.count * sizeof(struct node *));
    for (const struct patched_array *array = arrays; array; array = array->next) {
        int at = 0;
        while (swapped.items[at] != array->result)
            at++;
        swapped.items[at] = swapped.items[--swapped.count];
        add_parts(g, array, &swapped);
    }
    return swapped;
}

/* An array that the request goes on to use is needed before the patches may be written. */
static void drop_used(struct patch_search *search, struct node_list roots)
{
    struct graph *g = search->run->g;
    struct node_list others = swap_roots(g, roots, search->arrays);
    struct node_walk used = node_walk_unrealized(g, others.items, others.count);
    for (struct patched_array **link = &search->arrays; *link;) {
        if (node_table_find(&used.indices, (*link)->first_write->id))
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
}

struct patch_set *patches_find(struct graph_run *run, const struct global *written,
                               struct node_list *roots)
{
    struct patch_search search = {run};
    for (const struct global *global = written; global; global = global->next_written)
        if (global->assigned && global->variable.set && global->value)
            consider_name(&search, global);
    if (search.arrays)
        drop_used(&search, *roots);
    if (!search.arrays)
        return NULL;
    *roots = swap_roots(run->g, *roots, search.arrays);
    struct patch_set *set = run_alloc(run, sizeof(*set));
    set->arrays = search.arrays;
    return set;
}

static void keep_part(struct graph_run *run, struct patch_part *part)
{
    if (!part->node)
        return;
    part->value = object_to_value(run->g, object_tensor(tensor_of(part->node)));
    run_check(run, request_hold(run->request, value_ref(part->value)));
}

void patches_keep(struct patch_set *set, struct graph_run *run)
{
    for (struct patched_array *array = set->arrays; array; array = array->next) {
        node_set_memory(array->result, array->memory.buffer, &array->memory.layout);
        for (struct patch *patch = array->patches; patch; patch = patch->next) {
            keep_part(run, &patch->elements);
            keep_part(run, &patch->replaced);
            keep_part(run, &patch->positions);
        }
    }
    set->traced = *run;
    if (run->g->dry)
        patches_plan(set, run->g);
    else
        run->request->patches = set;
}
