/* Makes STEP_ATTENTION. It reads its operands where they lie, so that heads which were cut out of
 * one array are not copied, and lays its result out as the queries are, so that joining the heads
 * again copies nothing either. */
#include "ir/attention.h"

#include <float.h>

#include "ir/strided.h"

enum {
    LINE_AXIS = ATTENTION_BATCH_AXES,
    ELEMENT_AXIS,
    STEP_AXES,

    MAX_LINES = 1 << 30, /* kernels count rows and keys in 32 bits */
    /* One work-group walks all the keys for its rows, so many keys need many rows to fill a card.
     * With fewer, the scores take little memory. */
    MANY_KEYS = 2048,
    MANY_ROWS = 1024,
};

static int64_t size_from_end(const struct node *node, int place)
{
    return node->shape.dims[node->shape.rank - place];
}

bool attention_can_fuse(const struct graph *g, const struct attention *attention)
{
    const struct node *queries = attention->queries, *values = attention->values;
    const float scale = (float)attention->scale;
    if (g->differentiates || queries->type == TYPE_F64 || queries->count == 0 ||
        values->count == 0 || !(scale >= FLT_MIN && scale <= FLT_MAX))
        return false;
    int64_t depth = size_from_end(queries, 1), keys = size_from_end(values, 2);
    int64_t all_rows = queries->count / depth;
    return MAX(depth, size_from_end(values, 1)) <= ATTENTION_MAX_DEPTH &&
           MAX(all_rows, keys) <= MAX_LINES && size_from_end(queries, 2) > 1 &&
           (keys <= MANY_KEYS || all_rows >= MANY_ROWS);
}

/* The logarithm of a bool is 0 or -inf. It needs no scalar, so layers that share a mask share its
 * bias too. */
struct node *attention_bias(struct graph *g, struct node *mask)
{
    unsigned varying = strided_varying_axes(strided_of(mask));
    for (int axis = 0; axis < mask->shape.rank; axis++)
        if (!(varying >> axis & 1))
            mask = node_slice(g, mask, axis, 0, 1, 1);
    struct node *bias = node_cast(g, mask, TYPE_F32);
    return mask->type == TYPE_BOOL ? node_unary(g, OP_LOG, bias) : bias;
}

/* With exactly STEP_AXES: ones are put in front, or the first axes are merged. */
static struct shape step_shape(const struct shape *shape)
{
    struct shape fitted = {STEP_AXES, {1, 1, 1, 1, 1}};
    for (int axis = 0; axis < shape->rank; axis++)
        fitted.dims[MAX(axis + STEP_AXES - shape->rank, 0)] *= shape->dims[axis];
    return fitted;
}

static struct strided_view find_in_place(struct graph *g, struct node *node)
{
    const struct shape shape = step_shape(&node->shape);
    struct strided_view found = strided_of(node_reshape(g, node, &shape));
    strided_enter_views(&found);
    return found;
}

static struct strided_view find_lines(struct graph *g, struct node *node)
{
    struct strided_view found = find_in_place(g, node);
    if (found.shape.dims[ELEMENT_AXIS] == 1 || found.layout.strides[ELEMENT_AXIS] == 1)
        return found;
    return find_in_place(g, node_copy(g, node));
}

static struct attention_layout layout_of(const struct strided_view *array)
{
    int64_t strides[STEP_AXES];
    for (int axis = 0; axis < STEP_AXES; axis++)
        strides[axis] = array->shape.dims[axis] > 1 ? array->layout.strides[axis] : 0;
    return (struct attention_layout){array->layout.offset,
                                     {strides[0], strides[1], strides[2]},
                                     strides[LINE_AXIS],
                                     strides[ELEMENT_AXIS]};
}

/* The batch axes that lie within a row of the queries do so in the result too. */
static struct strided_view result_like(const struct strided_view *queries, int64_t value_depth)
{
    struct strided_view result = {.shape = queries->shape};
    const int64_t *given = queries->layout.strides;
    int order[STEP_AXES] = {ELEMENT_AXIS}, count = 1, axis = LINE_AXIS - 1;
    for (; axis >= 0 && (result.shape.dims[axis] == 1 || given[axis] < given[LINE_AXIS]); axis--)
        order[count++] = axis;
    order[count++] = LINE_AXIS;
    for (; axis >= 0; axis--)
        order[count++] = axis;
    result.shape.dims[ELEMENT_AXIS] = value_depth;
    int64_t stride = 1;
    for (int i = 0; i < STEP_AXES; i++) {
        result.layout.strides[order[i]] = stride;
        stride *= result.shape.dims[order[i]];
    }
    return result;
}

struct node *node_attention(struct graph *g, const struct attention *attention)
{
    struct strided_view arrays[ATTENTION_ARRAY_COUNT] = {find_lines(g, attention->queries),
                                                         find_lines(g, attention->keys),
                                                         find_lines(g, attention->values)};
    const int64_t *dims = arrays[ATTENTION_QUERIES].shape.dims;
    struct attention_shape shape = {
        .batches = {dims[0], dims[1], dims[2]},
        .rows = dims[LINE_AXIS],
        .keys = size_from_end(attention->values, 2),
        .depth = dims[ELEMENT_AXIS],
        .value_depth = size_from_end(attention->values, 1),
        .scale = (float)attention->scale,
        .has_bias = attention->bias != NULL,
        .is_causal = attention->is_causal,
        .blanks = (int)attention->blanks,
    };
    const struct strided_view result = result_like(&arrays[ATTENTION_QUERIES], shape.value_depth);
    arrays[ATTENTION_RESULT] = result;
    if (attention->bias)
        arrays[ATTENTION_BIAS] = find_in_place(g, attention->bias);
    for (int i = 0; i < ATTENTION_ARRAY_COUNT; i++)
        shape.layouts[i] = layout_of(&arrays[i]);

    struct node *inputs[] = {arrays[ATTENTION_QUERIES].base, arrays[ATTENTION_KEYS].base,
                             arrays[ATTENTION_VALUES].base, arrays[ATTENTION_BIAS].base};
    const struct step_output output = {attention->values->type, {1, {shape_count(&result.shape)}}};
    const struct step_spec spec = {
        .kind = STEP_ATTENTION,
        .params.attention = shape,
        .space = {2, {attention->queries->count / shape.depth, shape.keys}},
        .n_inputs = attention->bias ? 4 : 3,
        .inputs = inputs,
        .n_outputs = 1,
        .outputs = &output};
    struct shape wanted = attention->queries->shape;
    wanted.dims[wanted.rank - 1] = shape.value_depth;
    return node_reshape(g, node_view(g, node_step(g, &spec)[0], &result.shape, &result.layout),
                        &wanted);
}
