/* Nodes that write one array over part of another. */
#include <assert.h>

#include "ir/channels_last.h"
#include "ir/node_make.h"

struct node *node_place(struct graph *g, struct node *base, struct node *value,
                        const struct layout *layout)
{
    assert(base->type == value->type);
    if (value->count == 0)
        return base;
    return node_make(g, &(struct node){.kind = NODE_PLACE,
                                       .type = base->type,
                                       .shape = base->shape,
                                       .layout = *layout,
                                       .n_inputs = 2,
                                       .inputs = (struct node *[]){base, value}});
}

static struct node *writable_from(struct graph *g, struct node *first, const struct shape *shape,
                                  const struct layout *layout)
{
    struct node *node = node_make(g, &(struct node){.kind = NODE_EXTEND,
                                                    .type = first->type,
                                                    .shape = *shape,
                                                    .n_inputs = 1,
                                                    .inputs = &first});
    node_set_memory(node, first->memory.buffer, layout);
    return node;
}

struct node *node_overwritable(struct graph *g, struct node *resident)
{
    return writable_from(g, resident, &resident->shape, &resident->memory.layout);
}

/* `first` as the start of a longer array in the same buffer, or NULL if that has no room. No other
 * array sees the part that is claimed, so writing it needs no rollback. */
static struct node *extend(struct graph *g, struct node *first, const struct shape *shape)
{
    struct buffer *buffer = first->memory.buffer;
    struct layout layout = layout_contiguous(shape);
    uint64_t size = type_size(first->type);
    layout.offset = first->memory.layout.offset;
    uint64_t end_bytes = (uint64_t)(layout.offset + shape_count(shape)) * size;
    if (!layout_is_contiguous(&first->memory.layout, &first->shape) ||
        (uint64_t)(layout.offset + first->count) * size != buffer->used_bytes ||
        end_bytes > buffer->capacity_bytes)
        return NULL;
    struct node *node = writable_from(g, first, shape, &layout);
    if (!g->dry)
        buffer->used_bytes = end_bytes;
    g->is_recorded = false;
    return node;
}

static struct shape joined_shape(struct graph *g, struct node *const *parts, int count, int axis)
{
    struct shape shape = parts[0]->shape;
    struct error err = {0};
    for (int i = 1; i < count; i++) {
        shape.dims[axis] += parts[i]->shape.dims[axis];
        if (shape_check(&shape, &err) != OK)
            graph_fail_with(g, &err);
    }
    return shape;
}

static struct node *concatenate(struct graph *g, struct node *const *parts, int count, int axis)
{
    struct node *first = parts[0];
    struct shape shape = joined_shape(g, parts, count, axis);
    if (shape_equal(&shape, &first->shape))
        return first;

    bool appends = axis == 0 && node_is_on(first, first->device);
    struct node *whole = appends ? extend(g, first, &shape) : NULL;
    int n_placed = whole ? 1 : 0;
    if (!whole) {
        whole = node_blank(g, first->type, &shape);
        /* A small addition to a resident array suggests more to come. Growing by a fixed ratio
         * keeps the total copying in proportion to the final size. */
        if (appends && whole->count - first->count <= first->count / 2)
            whole->spare = whole->count / 4;
    }
    struct layout layout = layout_contiguous(&shape);
    for (int i = 0; i < count; i++) {
        if (i >= n_placed && parts[i]->count > 0) {
            whole = node_place(g, whole, parts[i], &layout);
            whole->fills_blank = true;
        }
        layout.offset += parts[i]->shape.dims[axis] * layout.strides[axis];
    }
    return whole;
}

struct node *node_concatenate(struct graph *g, struct node *const *parts, int count, int axis)
{
    if (axis != 1 || !node_lies_channels_last(parts[0]))
        return concatenate(g, parts, count, axis);
    struct node **moved = GRAPH_NEW(g, struct node *, count);
    for (int i = 0; i < count; i++)
        moved[i] = node_channels_last(g, parts[i]);
    return node_channels_first(g, concatenate(g, moved, count, moved[0]->shape.rank - 1));
}
