/* resize, with Pillow's geometry: pixel centres lie at halves, and the triangle filter widens when
 * shrinking so that every pixel counts. Places and weights are worked out in integers, which keeps
 * an integer image's result the same on every device. */
#include <inttypes.h>

#include "builtins/image/image.h"
#include "tensor/aggregate.h"
#include "tensor/convert.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/promote.h"

enum {
    AXIS_TAP = IMAGE_RANK, /* runs over the old pixels that make one new pixel */
    TAPPED_RANK,
    WEIGHT_BITS = 22,   /* for 8-bit images: the most that leaves an i32 sum room, as in Pillow */
    MAX_SIDE = 1 << 30, /* so that products of two sides fit an i64 */
};

enum method {
    METHOD_BILINEAR,
    METHOD_NEAREST
};

static const char *const method_names[] = {"bilinear", "nearest", NULL};

/* Distances are in units of 1 / (2 * old * new) of the side. The centre of pixel i is then
 * (2i + 1) times the other image's size. */
static struct node *centres(struct graph *g, struct node *pixels, int64_t other_size)
{
    return node_binary_int(g, OP_ADD, node_binary_int(g, OP_MUL, pixels, 2 * other_size),
                           other_size);
}

static struct tensor resize_nearest(struct graph *g, struct tensor image, const int64_t *sizes)
{
    struct node *places[2];
    for (int axis = 0; axis < 2; axis++) {
        struct node *pixels = image_ramp(g, IMAGE_RANK, axis, sizes[axis]);
        places[axis] = node_binary_int(
            g, OP_QUOTIENT, centres(g, pixels, tensor_shape(image)->dims[axis]), 2 * sizes[axis]);
    }
    return image_gather(g, image, places);
}

struct taps {
    struct node *places;  /* the old pixels, in range */
    struct node *weights; /* i64, in proportion; 0 for a tap that does not count */
    struct node *totals;  /* of each new pixel's weights, as f64 */
};

static struct taps triangle_taps(struct graph *g, int axis, int64_t old, int64_t new)
{
    int64_t radius = 2 * MAX(old, new), n_taps = MIN(divide_up(radius, new), old);
    struct node *centre = centres(g, image_ramp(g, TAPPED_RANK, axis, new), old);
    struct node *edge = node_binary_int(g, OP_ADD, centre, new - radius);
    struct node *first =
        node_binary_int(g, OP_QUOTIENT, node_binary_int(g, OP_MAX, edge, 0), 2 * new);
    first = node_stored(g, node_binary_int(g, OP_MIN, first, old - n_taps));
    struct node *places =
        node_binary(g, OP_ADD, first, image_ramp(g, TAPPED_RANK, AXIS_TAP, n_taps));

    struct node *distance =
        node_unary(g, OP_ABS, node_binary(g, OP_SUB, centres(g, places, new), centre));
    struct node *nearness = node_binary(g, OP_SUB, node_integer(g, TYPE_I64, radius), distance);
    struct node *weights = node_binary_int(g, OP_MAX, nearness, 0);
    struct node *totals = node_reduce(g, REDUCE_SUM, weights, NULL, 1U << AXIS_TAP);
    return (struct taps){places, weights, node_cast(g, totals, TYPE_F64)};
}

static struct node *weighted_sum(struct graph *g, struct node *pixels, struct node *weights,
                                 struct node *predicate)
{
    struct node *terms =
        node_binary(g, OP_MUL, node_cast(g, pixels, weights->type), node_stored(g, weights));
    return node_reduce(g, REDUCE_SUM, terms, predicate, 1U << AXIS_TAP);
}

static struct node *round_half_up(struct graph *g, struct node *x)
{
    return node_unary(g, OP_FLOOR, node_binary(g, OP_ADD, x, node_real(g, x->type, 0.5)));
}

static struct node *blend_bytes(struct graph *g, struct node *pixels, struct node *shares)
{
    struct node *fixed = round_half_up(g, node_binary_int(g, OP_MUL, shares, 1 << WEIGHT_BITS));
    struct node *sum = weighted_sum(g, pixels, node_cast(g, fixed, TYPE_I32), NULL);
    sum = node_binary_int(g, OP_ADD, sum, 1 << (WEIGHT_BITS - 1));
    /* By way of a float, because that cast saturates. */
    return node_cast(g, node_binary_int(g, OP_SHR, sum, WEIGHT_BITS), TYPE_F32);
}

/* As a float, which is whole for an integer image. */
static struct node *blend(struct graph *g, struct node *pixels, struct taps taps)
{
    struct node *weights = node_cast(g, taps.weights, TYPE_F64);
    struct node *shares = node_binary(g, OP_DIV, weights, taps.totals);
    if (type_is_float(pixels->type)) /* the predicate keeps a NaN with no weight out */
        return weighted_sum(g, pixels, node_cast(g, shares, sum_working_type(pixels->type)),
                            node_cast(g, taps.weights, TYPE_BOOL));
    if (type_size(pixels->type) == 1)
        return blend_bytes(g, pixels, shares);
    /* Whole numbers add up exactly in any order, so divide last. */
    return round_half_up(
        g, node_binary(g, OP_DIV, weighted_sum(g, pixels, weights, NULL), taps.totals));
}

static struct tensor resize_axis(struct graph *g, struct tensor image, int axis, int64_t size)
{
    struct shape shape = *tensor_shape(image);
    if (shape.dims[axis] == size)
        return image;
    struct taps taps = triangle_taps(g, axis, shape.dims[axis], size);
    struct node *places[2];
    places[axis] = taps.places;
    places[1 - axis] = image_ramp(g, TAPPED_RANK, 1 - axis, shape.dims[1 - axis]);
    image = image_gather(g, image, places);

    image.planes[0] = node_cast(g, blend(g, tensor_data(image), taps), image.dtype.id);
    if (image.valid)
        image.valid = node_reduce(g, REDUCE_MIN, image.valid, node_cast(g, taps.weights, TYPE_BOOL),
                                  1U << AXIS_TAP);
    shape.dims[axis] = size;
    return TENSOR_MOVE(g, image, node_reshape, &shape);
}

static void check_side(struct graph *g, int64_t size, const char *what)
{
    if (size < 1 || size > MAX_SIDE)
        graph_fail(g, E_SHAPE, "%s must be from 1 to %d, not %" PRId64, what, MAX_SIDE, size);
}

static void parse_sizes(struct graph *g, const struct builtin_call *call, int64_t *sizes)
{
    static const char *const names[] = {"resize's height", "resize's width"};
    bool listed = object_is_sequence(call->args[1]);
    struct list given = listed ? call->args[1].list : (struct list){2, &call->args[1]};
    if (given.count != 2 || listed == object_is_given(call->args[2]))
        graph_fail(g, E_INVALID, "resize takes a height and a width, or a list of the two");
    for (int axis = 0; axis < 2; axis++) {
        sizes[axis] = object_to_integer(g, given.items[axis], names[axis]);
        check_side(g, sizes[axis], names[axis]);
    }
}

struct object trace_resize(struct graph *g, const struct builtin_call *call)
{
    static const char what[] = "resize's image";
    struct tensor x = object_to_tensor(g, call->args[0], what);
    struct tensor image = image_from_tensor(g, x, what);
    check_side(g, tensor_shape(image)->dims[AXIS_ROW], "the height of resize's image");
    check_side(g, tensor_shape(image)->dims[AXIS_COLUMN], "the width of resize's image");
    int64_t sizes[2];
    parse_sizes(g, call, sizes);

    if (object_to_choice(g, call->args[3], method_names, "resize's method") == METHOD_NEAREST) {
        image = resize_nearest(g, image, sizes);
    } else {
        tensor_require_plain(g, image, what);
        image = resize_axis(g, image, AXIS_COLUMN, sizes[AXIS_COLUMN]);
        image = resize_axis(g, image, AXIS_ROW, sizes[AXIS_ROW]);
    }
    return image_to_object(g, image, tensor_rank(x));
}
