/* The Image family's table, what its functions share, and grayscale. */
#include "builtins/image/image.h"

#include <inttypes.h>

#include "builtins/families.h"
#include "tensor/aggregate.h"
#include "tensor/axes.h"
#include "tensor/filter.h"
#include "tensor/index/index.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/promote.h"

struct tensor image_from_tensor(struct graph *g, struct tensor x, const char *what)
{
    x = tensor_settle(g, x);
    struct shape shape = *tensor_shape(x);
    if (shape.rank != 2 && shape.rank != IMAGE_RANK)
        graph_fail(g, E_SHAPE, "%s must be [height, width] or [height, width, channels], not %s",
                   what, shape_text(&shape).text);
    if (shape.rank == 2)
        shape.dims[shape.rank++] = 1;
    return TENSOR_MOVE(g, x, node_reshape, &shape);
}

struct object image_to_object(struct graph *g, struct tensor image, int rank)
{
    struct shape shape = shape_without_axes(tensor_shape(image), ~all_axes(rank));
    return object_tensor(TENSOR_MOVE(g, image, node_reshape, &shape));
}

struct node *image_ramp(struct graph *g, int rank, int axis, int64_t count)
{
    struct shape shape = {.rank = rank};
    for (int k = 0; k < rank; k++)
        shape.dims[k] = k == axis ? count : 1;
    return node_iota(g, &shape);
}

struct tensor image_gather(struct graph *g, struct tensor image, struct node *const places[2])
{
    const int64_t *dims = tensor_shape(image)->dims;
    struct node *pixels =
        node_binary(g, OP_ADD, node_binary_int(g, OP_MUL, places[AXIS_ROW], dims[AXIS_COLUMN]),
                    places[AXIS_COLUMN]);
    struct node *positions =
        node_binary(g, OP_ADD, node_binary_int(g, OP_MUL, pixels, dims[AXIS_CHANNEL]),
                    image_ramp(g, pixels->shape.rank, AXIS_CHANNEL, dims[AXIS_CHANNEL]));
    return TENSOR_MOVE(g, image, node_gather, positions);
}

struct node *node_stored(struct graph *g, struct node *x)
{
    struct layout whole = layout_contiguous(&x->shape);
    return node_place(g, node_blank(g, x->type, &x->shape), x, &whole);
}

enum {
    N_COLOURS = 3
};

/* A scalar for each of red, green and blue. */
static void colour_weights(struct graph *g, struct object given, enum type type,
                           struct tensor *weights)
{
    static const double bt709[N_COLOURS] = {0.2126, 0.7152, 0.0722};
    static const char what[] = "grayscale's weights";
    if (object_is_given(given)) {
        struct tensor all = object_to_array(g, given, what);
        if (!shape_equal(tensor_shape(all), &(struct shape){1, {N_COLOURS}}))
            graph_fail(g, E_SHAPE, "%s must be three numbers, not %s", what,
                       object_describe(g, object_tensor(all)));
    }
    for (int i = 0; i < N_COLOURS; i++) {
        struct object index = object_integer(i);
        struct object weight = object_is_given(given)
                                   ? object_index(g, given, (struct list){1, &index})
                                   : object_float(bt709[i]);
        weights[i] = object_to_tensor_as(g, weight, dtype_of(type), what);
    }
}

/* Spelled out rather than reduced, so that every device adds in one order and rounds alike. */
static struct tensor weigh_colours(struct graph *g, struct tensor image,
                                   const struct tensor *weights)
{
    struct node *sum = NULL, *valid = NULL;
    for (int i = 0; i < N_COLOURS; i++) {
        struct tensor colour = TENSOR_MOVE(g, image, node_slice, AXIS_CHANNEL, i, 1, 1);
        struct node *term =
            node_binary(g, OP_MUL, node_cast(g, tensor_data(colour), weights[i].dtype.id),
                        tensor_data(weights[i]));
        sum = sum ? node_binary(g, OP_ADD, sum, term) : term;
        valid = node_both(g, valid, node_both(g, colour.valid, weights[i].valid));
    }
    if (!type_is_float(image.dtype.id))
        sum = node_unary(g, OP_ROUND, sum);
    return tensor_with_data(image, node_cast(g, sum, image.dtype.id),
                            valid ? node_broadcast(g, valid, &sum->shape) : NULL);
}

static struct object trace_grayscale(struct graph *g, const struct builtin_call *call)
{
    static const char what[] = "grayscale's image";
    struct tensor image = image_from_tensor(g, object_to_tensor(g, call->args[0], what), what);
    tensor_require_plain(g, image, what);
    int64_t channels = tensor_shape(image)->dims[AXIS_CHANNEL];
    if (channels < 1 || channels > N_COLOURS + 1)
        graph_fail(g, E_SHAPE, "%s must have 1 to 4 channels, not %" PRId64, what, channels);

    enum type working = type_size(image.dtype.id) == 1 ? TYPE_F32 : TYPE_F64;
    if (type_is_float(image.dtype.id))
        working = sum_working_type(image.dtype.id);
    struct tensor weights[N_COLOURS];
    colour_weights(g, call->args[1], working, weights);
    if (channels < N_COLOURS)
        return image_to_object(g, TENSOR_MOVE(g, image, node_slice, AXIS_CHANNEL, 0, 1, 1), 2);
    return image_to_object(g, weigh_colours(g, image, weights), 2);
}

const struct builtin image_builtins[] = {
    {"grayscale", "img, weights=", trace_grayscale},
    {"convolve2d", "img, kernel, mode=, boundary=, fillvalue=", trace_convolve2d},
    {"resize", "img, height, width=, method=", trace_resize},
    {0},
};
