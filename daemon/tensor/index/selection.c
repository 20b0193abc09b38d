/* Turns indices into a strided view and, for index arrays, checked offsets from it. Only a mask or
 * a slice's bound is ever read back. */
#include "tensor/index/selection.h"

#include <inttypes.h>

#include "tensor/axes.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"

/* Beyond any axis, and small enough that adding a size cannot overflow. */
#define FAR_INDEX (2 * MAX_ELEMENTS)

static int64_t slice_part(struct graph *g, struct object part, const char *what)
{
    wide_int value = part.kind == OBJECT_INTEGER ? part.integer : object_to_integer(g, part, what);
    return (int64_t)MAX(-FAR_INDEX, MIN(value, FAR_INDEX));
}

static int64_t slice_bound(struct graph *g, struct object part, int64_t fallback, int64_t size,
                           bool backward)
{
    if (!object_is_given(part))
        return fallback;
    int64_t bound = slice_part(g, part, "a slice's bound");
    if (bound < 0)
        bound += size;
    return MAX(0 - backward, MIN(bound, size - backward));
}

struct index_range slice_resolve(struct graph *g, struct object slice, int64_t size)
{
    const struct object *parts = slice.list.items;
    int64_t step = object_is_given(parts[2]) ? slice_part(g, parts[2], "a slice's step") : 1;
    if (step == 0)
        graph_fail(g, E_INVALID, "a slice's step cannot be 0");
    bool backward = step < 0;
    int64_t start = slice_bound(g, parts[0], backward ? size - 1 : 0, size, backward);
    int64_t stop = slice_bound(g, parts[1], backward ? -1 : size, size, backward);
    int64_t distance = backward ? start - stop : stop - start;
    if (distance <= 0)
        return (struct index_range){0, 0, 1};
    int64_t count = divide_up(distance, backward ? -step : step);
    return (struct index_range){start, count, count == 1 ? 1 : step};
}

static const char *out_of_range(struct graph *g, int axis, int64_t size)
{
    return graph_printf(g, "out of range for axis %d of size %" PRId64, axis, size);
}

int64_t index_resolve(struct graph *g, wide_int index, int axis, int64_t size)
{
    if (index < -size || index >= size)
        graph_fail(g, E_RANGE, "index %s%" PRIu64 " is %s", index < 0 ? "-" : "",
                   (uint64_t)(index < 0 ? -index : index), out_of_range(g, axis, size));
    return (int64_t)(index < 0 ? index + size : index);
}

static noreturn void refuse_index(struct graph *g, struct object index)
{
    graph_fail(g, E_TYPE,
               "an index is an integer, a slice, or an array of integers or bools, not %s",
               object_describe(g, index));
}

struct object index_prepare(struct graph *g, struct object index)
{
    if (index.kind == OBJECT_INTEGER || index.kind == OBJECT_SLICE || index.kind == OBJECT_NULL ||
        index.kind == OBJECT_ELLIPSIS)
        return index;
    if (index.kind != OBJECT_TENSOR && index.kind != OBJECT_BOOL && !object_is_sequence(index))
        refuse_index(g, index);
    /* `[]` and `[null]` would otherwise be floats. */
    bool typeless = object_is_sequence(index);
    for (int i = 0; typeless && i < index.list.count; i++)
        typeless = index.list.items[i].kind == OBJECT_NULL;
    struct tensor array = typeless ? object_to_tensor_as(g, index, dtype_of(TYPE_I64), "an index")
                                   : object_to_tensor(g, index, "an index");
    if (array.dtype.id != TYPE_BOOL && !type_is_integer(array.dtype.id))
        refuse_index(g, object_tensor(array));
    return object_tensor(array);
}

void mask_check_shape(struct graph *g, const struct shape *mask, const struct shape *source,
                      int axis)
{
    bool fits = axis + mask->rank <= source->rank;
    for (int k = 0; fits && k < mask->rank; k++)
        fits = mask->dims[k] == source->dims[axis + k];
    if (!fits)
        graph_fail(g, E_SHAPE, "a mask of shape %s does not match %s from axis %d",
                   shape_text(mask).text, shape_text(source).text, axis);
}

/* A pass over the indices, from the left. */
struct index_walk {
    struct selection selection;
    struct layout source_layout;
    int axis;         /* the source's next */
    int n_arrays;     /* met so far */
    int arrays_at;    /* where their axes go in the result; -1 before the first array or integer */
    bool interrupted; /* something else has followed an array or an integer */
};

static void add_axis(struct graph *g, struct selection *selection, int at, int64_t size,
                     int64_t stride)
{
    shape_insert_axis(g, &selection->shape, at, size);
    for (int axis = selection->shape.rank - 1; axis > at; axis--)
        selection->layout.strides[axis] = selection->layout.strides[axis - 1];
    selection->layout.strides[at] = stride;
}

static void take_range(struct graph *g, struct index_walk *walk, struct index_range range)
{
    struct selection *selection = &walk->selection;
    int64_t stride = walk->source_layout.strides[walk->axis++];
    selection->layout.offset += range.start * stride;
    add_axis(g, selection, selection->shape.rank, range.count, range.step * stride);
}

static void take_whole_axes(struct graph *g, struct index_walk *walk, int count)
{
    for (int i = 0; i < count; i++)
        take_range(g, walk, (struct index_range){0, walk->selection.source.dims[walk->axis], 1});
}

/* `places` are in range for the next `n_axes` axes taken as one, which has `size` elements. */
static void take_places(struct graph *g, struct index_walk *walk, struct node *places, int n_axes,
                        int64_t size)
{
    struct selection *selection = &walk->selection;
    walk->axis += n_axes;
    int64_t stride = n_axes ? walk->source_layout.strides[walk->axis - 1] : 0;
    struct node *offsets =
        walk->axis == selection->source.rank ? places : node_binary_int(g, OP_MUL, places, stride);
    if (walk->n_arrays++ > 0) {
        offsets = node_binary(g, OP_ADD, selection->offsets, offsets);
        places = node_binary(g, OP_ADD, node_binary_int(g, OP_MUL, selection->keys, size), places);
    }
    selection->offsets = offsets;
    selection->keys = places;
    selection->n_keys *= size;
}

static void take_integers(struct graph *g, struct index_walk *walk, struct tensor indices)
{
    int64_t size = walk->selection.source.dims[walk->axis];
    const char *message = graph_printf(g, "index %s", out_of_range(g, walk->axis, size));
    struct node *index = node_cast(g, tensor_data(indices), TYPE_I64);
    struct node *zero = node_integer(g, TYPE_I64, 0);
    if (type_is_signed(indices.dtype.id))
        index = node_select(g, node_binary(g, OP_LT, index, zero),
                            node_binary_int(g, OP_ADD, index, size), index);
    /* Unsigned, a negative index is too large, so one comparison covers both ends. */
    struct node *inside = node_binary_int(g, OP_LT, node_cast(g, index, TYPE_U64), size);
    struct node *bad = node_both(g, node_unary(g, OP_NOT, inside), indices.valid);
    struct node *places = node_check(g, node_select(g, inside, index, zero), bad, E_RANGE, message);

    walk->selection.valid = node_both(g, walk->selection.valid, indices.valid);
    walk->selection.may_repeat |= places->count > 1;
    take_places(g, walk, places, 1, size);
}

static void take_mask(struct graph *g, struct index_walk *walk, struct tensor mask)
{
    mask_check_shape(g, tensor_shape(mask), &walk->selection.source, walk->axis);
    struct tensor flat = tensor_flatten(g, mask);
    struct tensor all = tensor_of(node_iota(g, tensor_shape(flat)));
    struct node *places = tensor_data(tensor_settle(g, tensor_filter(g, all, flat)));
    take_places(g, walk, places, tensor_rank(mask), tensor_size(mask));
}

/* The axes of index arrays replace them in place if they, and the integers, are all neighbours.
 * Otherwise they come first. */
static void note_placement(struct index_walk *walk, struct object index)
{
    if (index.kind != OBJECT_TENSOR && index.kind != OBJECT_INTEGER)
        walk->interrupted = walk->arrays_at >= 0;
    else if (walk->arrays_at < 0)
        walk->arrays_at = walk->selection.shape.rank;
    else if (walk->interrupted)
        walk->arrays_at = 0;
}

static void take_index(struct graph *g, struct index_walk *walk, struct object index,
                       int n_spare_axes)
{
    struct selection *selection = &walk->selection;
    const int64_t *sizes = selection->source.dims;
    note_placement(walk, index);
    if (index.kind == OBJECT_NULL) {
        add_axis(g, selection, selection->shape.rank, 1, 0);
    } else if (index.kind == OBJECT_ELLIPSIS) {
        take_whole_axes(g, walk, n_spare_axes);
    } else if (index.kind == OBJECT_SLICE) {
        take_range(g, walk, slice_resolve(g, index, sizes[walk->axis]));
    } else if (index.kind == OBJECT_INTEGER) {
        int64_t place = index_resolve(g, index.integer, walk->axis, sizes[walk->axis]);
        selection->layout.offset += place * walk->source_layout.strides[walk->axis++];
    } else if (index_is_mask(index)) {
        take_mask(g, walk, tensor_settle(g, index.tensor));
    } else {
        take_integers(g, walk, tensor_settle(g, index.tensor));
    }
}

static void place_array_axes(struct graph *g, struct selection *selection, int at)
{
    struct shape block = selection->offsets->shape, aligned = block;
    for (int after = selection->shape.rank - at; after > 0; after--)
        shape_insert_axis(g, &aligned, aligned.rank, 1);
    for (int axis = 0; axis < block.rank; axis++)
        add_axis(g, selection, at + axis, block.dims[axis], 0);
    selection->offsets = node_reshape(g, selection->offsets, &aligned);
    selection->keys = node_reshape(g, selection->keys, &aligned);
    if (selection->valid)
        selection->valid = node_reshape(g, node_broadcast(g, selection->valid, &block), &aligned);
}

/* How many of the source's axes no index mentions. */
static int count_spare_axes(struct graph *g, const struct shape *source,
                            const struct object *indices, int count)
{
    int n_used = 0, n_ellipses = 0;
    for (int i = 0; i < count; i++) {
        if (indices[i].kind == OBJECT_ELLIPSIS)
            n_ellipses++;
        else if (indices[i].kind != OBJECT_NULL)
            n_used += index_is_mask(indices[i]) ? tensor_rank(indices[i].tensor) : 1;
    }
    if (n_ellipses > 1)
        graph_fail(g, E_INVALID, "an index can have only one ...");
    if (n_used > source->rank)
        graph_fail(g, E_SHAPE, "too many indices: %d for an array of shape %s", n_used,
                   shape_text(source).text);
    return source->rank - n_used;
}

struct selection selection_resolve(struct graph *g, const struct shape *source, struct list indices)
{
    struct object *prepared = GRAPH_NEW(g, struct object, indices.count);
    for (int i = 0; i < indices.count; i++)
        prepared[i] = index_prepare(g, indices.items[i]);
    int n_spare_axes = count_spare_axes(g, source, prepared, indices.count);

    struct index_walk walk = {.selection = {.source = *source, .n_keys = 1},
                              .source_layout = layout_contiguous(source),
                              .arrays_at = -1};
    for (int i = 0; i < indices.count; i++)
        take_index(g, &walk, prepared[i], n_spare_axes);
    take_whole_axes(g, &walk, source->rank - walk.axis);
    if (walk.n_arrays > 0)
        place_array_axes(g, &walk.selection, walk.arrays_at);

    struct error err = {0};
    if (shape_check(&walk.selection.shape, &err) != OK)
        graph_fail_with(g, &err);
    if (shape_count(&walk.selection.shape) == 0)
        walk.selection.layout = (struct layout){0};
    else if (shape_count(source) == 0 && !walk.selection.valid)
        graph_fail(g, E_RANGE, "index out of range for an axis of size 0 in %s",
                   shape_text(source).text);
    return walk.selection;
}

struct node *selection_positions(struct graph *g, const struct selection *selection)
{
    if (shape_count(&selection->source) == 0)
        return node_broadcast(g, node_binary_int(g, OP_MUL, selection->offsets, 0),
                              &selection->shape);
    struct node *strided =
        node_view(g, node_iota(g, &selection->source), &selection->shape, &selection->layout);
    return node_binary(g, OP_ADD, strided, selection->offsets);
}

struct node *selection_targets(struct graph *g, const struct selection *selection,
                               struct node *wanted)
{
    struct node *positions = selection_positions(g, selection);
    if (shape_count(&selection->source) == 0)
        return node_binary_int(g, OP_SUB, positions, 1);
    wanted = node_both(g, wanted, selection->valid);
    return wanted ? node_select(g, wanted, positions, node_integer(g, TYPE_I64, -1)) : positions;
}

struct tensor selection_fit(struct graph *g, const struct shape *picked, struct tensor value)
{
    value = tensor_settle(g, value);
    struct shape shape = *tensor_shape(value);
    while (shape.rank > picked->rank && shape.dims[0] == 1)
        shape = shape_without_axes(&shape, 1);
    bool fits = shape.rank <= picked->rank;
    for (int back = 1; fits && back <= shape.rank; back++) {
        int64_t size = shape.dims[shape.rank - back];
        fits = size == 1 || size == picked->dims[picked->rank - back];
    }
    if (!fits)
        graph_fail(g, E_SHAPE, "values of shape %s do not fit a selection of shape %s",
                   shape_text(tensor_shape(value)).text, shape_text(picked).text);
    value = TENSOR_MOVE(g, value, node_reshape, &shape);
    return TENSOR_MOVE(g, value, node_broadcast, picked);
}
