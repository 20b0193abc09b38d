/* convolve2d, as scipy.signal's, on each channel: the image is extended past its edges, viewed as
 * overlapping windows, and each window is multiplied by the mirrored kernel and summed. */
#include "builtins/image/image.h"
#include "builtins/math/matmul.h"
#include "ir/windows.h"
#include "tensor/convert.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/pad.h"
#include "tensor/promote.h"

enum mode {
    MODE_FULL,
    MODE_SAME,
    MODE_VALID
};

enum {
    MAX_UNROLLED_TAPS = 25,
    /* node_convolve adds its taps one after another, which loses digits if they are very many. */
    MAX_TILED_TAPS = 1024,
};

static const char *const mode_names[] = {"full", "same", "valid", NULL};
static const char *const boundary_names[] = {"fill", "wrap", "symm", NULL};
static const enum pad_mode boundaries[] = {PAD_CONSTANT, PAD_WRAP, PAD_SYMMETRIC};

/* The axes that run within a window, after the image's own. */
#define WINDOW_AXES (3U << IMAGE_RANK)

/* What `mode` needs around the image for a kernel of that shape. */
static struct pad_widths margins_of(const struct shape *kernel, enum mode mode)
{
    struct pad_widths widths = {0};
    for (int axis = 0; axis < 2 && mode != MODE_VALID; axis++) {
        int64_t reach = kernel->dims[axis] - 1;
        widths.before[axis] = mode == MODE_FULL ? reach : reach - reach / 2;
        widths.after[axis] = mode == MODE_FULL ? reach : reach / 2;
    }
    return widths;
}

static struct tensor extend(struct graph *g, struct tensor image, struct pad_widths widths,
                            enum pad_mode boundary, struct tensor fill)
{
    if (boundary != PAD_CONSTANT) {
        image = tensor_pad(g, image, widths, boundary, fill);
        return TENSOR_MOVE(g, image, node_stored);
    }
    struct shape shape = *tensor_shape(image);
    for (int axis = 0; axis < 2; axis++)
        shape.dims[axis] += widths.before[axis] + widths.after[axis];
    fill = TENSOR_MOVE(g, fill, node_broadcast, &shape);
    struct layout middle = layout_contiguous(&shape);
    middle.offset = widths.before[0] * middle.strides[0] + widths.before[1] * middle.strides[1];
    return TENSOR_WRITE(g, fill, image, node_place, &middle);
}

/* [rows, columns, channels, window's rows, window's columns], of the windows that fit in `x`. */
static struct node *windows(struct graph *g, struct node *x, const struct shape *window)
{
    struct shape shape = x->shape;
    struct layout layout = layout_contiguous(&shape);
    for (int axis = 0; axis < 2; axis++) {
        shape.dims[axis] -= window->dims[axis] - 1;
        layout.strides[shape.rank] = layout.strides[axis];
        shape.dims[shape.rank++] = window->dims[axis];
    }
    return node_view(g, x, &shape, &layout);
}

/* [channels, rows, columns], with the last two reversed. */
static struct node *mirror(struct graph *g, struct node *x)
{
    for (int axis = 0; axis < 2; axis++)
        x = node_slice(g, x, axis, x->shape.dims[axis] - 1, x->shape.dims[axis], -1);
    return node_permute(g, x, (const int[]){AXIS_CHANNEL, AXIS_ROW, AXIS_COLUMN});
}

/* One place within each window, whose axes are the last two. */
static struct node *tap(struct graph *g, struct node *x, int64_t row, int64_t column)
{
    int last = x->shape.rank - 1;
    return node_slice(g, node_slice(g, x, last - 1, row, 1, 1), last, column, 1, 1);
}

/* A small window is spelled out, so that devices work along the image rather than within it. */
static struct node *weigh_windows(struct graph *g, struct node *pixels, struct node *weights)
{
    int64_t width = weights->shape.dims[2], n_taps = weights->shape.dims[1] * width;
    if (n_taps > MAX_UNROLLED_TAPS || pixels->type == TYPE_BOOL)
        return node_sum_products(g, pixels, weights, WINDOW_AXES);
    enum type working = product_working_type(pixels->type);
    struct node *sum = NULL;
    for (int64_t i = 0; i < n_taps; i++) {
        struct node *term =
            node_binary(g, OP_MUL, node_cast(g, tap(g, pixels, i / width, i % width), working),
                        node_cast(g, tap(g, weights, i / width, i % width), working));
        sum = sum ? node_binary(g, OP_ADD, sum, term) : term;
    }
    return node_cast(g, sum, pixels->type);
}

static bool has_products(const struct graph *g, struct tensor image, struct tensor kernel)
{
    const struct device *device =
        tensor_device(image) ? tensor_device(image) : tensor_device(kernel);
    if (image.dtype.id == TYPE_F64)
        return !device_info(device ? device : g->default_device)->lacks_f64;
    return image.dtype.id != TYPE_BOOL;
}

static bool goes_in_tiles(const struct graph *g, struct tensor image, struct tensor kernel)
{
    const int64_t *taps = tensor_shape(kernel)->dims;
    return tensor_size(kernel) > MAX_UNROLLED_TAPS && tensor_size(kernel) <= MAX_TILED_TAPS &&
           (taps[AXIS_COLUMN] - 1) * tensor_shape(image)->dims[AXIS_CHANNEL] <= STENCIL_MAX_REACH &&
           taps[AXIS_CHANNEL] == 1 && !image.valid && !kernel.valid &&
           has_products(g, image, kernel);
}

/* The image has margins of zeros. A row's channels are taken as one, whose taps lie a pixel apart.
 */
static struct tensor slide_in_tiles(struct graph *g, struct tensor image, struct tensor kernel,
                                    struct pad_widths margins)
{
    struct shape shape = *tensor_shape(image);
    struct windows windows = {2};
    for (int axis = 0; axis < 2; axis++) {
        int64_t size = shape.dims[axis], taps = tensor_shape(kernel)->dims[axis];
        int64_t pitch = axis == AXIS_COLUMN ? shape.dims[AXIS_CHANNEL] : 1;
        shape.dims[axis] += margins.before[axis] + margins.after[axis] - (taps - 1);
        windows.axes[axis] = (struct window_axis){
            size * pitch, shape.dims[axis] * pitch, taps, 1, pitch, margins.before[axis] * pitch};
    }
    const struct window_axis *axes = windows.axes;
    struct node *plane =
        node_reshape(g, tensor_data(image), &(struct shape){4, {1, axes[0].size, axes[1].size, 1}});
    struct node *weights = node_reshape(g, mirror(g, tensor_data(kernel)),
                                        &(struct shape){5, {1, 1, axes[0].taps, axes[1].taps, 1}});
    return tensor_of(
        node_reshape(g, node_convolve(g, plane, weights, &windows, PRECISION_FULL), &shape));
}

/* Convolves wherever `small` lies wholly within `large`. */
static struct tensor slide(struct graph *g, struct tensor large, struct tensor small)
{
    if (goes_in_tiles(g, large, small))
        return slide_in_tiles(g, large, small, (struct pad_widths){0});
    const struct shape *window = tensor_shape(small);
    large = TENSOR_MOVE(g, large, windows, window);
    small = TENSOR_MOVE(g, small, mirror);
    struct tensor result = tensor_of(weigh_windows(g, tensor_data(large), tensor_data(small)));
    if (large.valid || small.valid) {
        struct node *valid = node_both(g, tensor_mask(g, large), tensor_mask(g, small));
        result.valid = node_reduce(g, REDUCE_MIN, valid, NULL, WINDOW_AXES);
    }
    return result;
}

static bool covers(struct tensor a, struct tensor b)
{
    return tensor_shape(a)->dims[0] >= tensor_shape(b)->dims[0] &&
           tensor_shape(a)->dims[1] >= tensor_shape(b)->dims[1];
}

static struct tensor convolve_valid(struct graph *g, struct tensor image, struct tensor kernel)
{
    if (covers(image, kernel))
        return slide(g, image, kernel);
    if (!covers(kernel, image))
        graph_fail(g, E_SHAPE,
                   "in mode \"valid\", the image or the kernel must be at least as large as the "
                   "other along both axes");
    return slide(g, kernel, image);
}

static struct tensor parse_fill(struct graph *g, struct object given, enum type type)
{
    struct tensor fill = object_to_tensor_as(
        g, given.kind == OBJECT_ABSENT ? object_bool(false) : given, dtype_of(type), "fillvalue");
    if (tensor_rank(fill) != 0)
        graph_fail(g, E_SHAPE, "fillvalue must be a scalar, not %s", object_describe(g, given));
    return fill;
}

/* Only a written number may shape the graph. */
static bool is_zero(struct object fill)
{
    return fill.kind == OBJECT_ABSENT ||
           (fill.literal && fill.kind == OBJECT_INTEGER && fill.integer == 0);
}

struct object trace_convolve2d(struct graph *g, const struct builtin_call *call)
{
    struct tensor operands[2];
    enum type type = tensors_unify(g, call->args, 2, operands, "convolve2d").id;
    tensor_require_plain(g, operands[0], "convolve2d's image");
    if (tensor_rank(operands[1]) != 2)
        graph_fail(g, E_SHAPE, "convolve2d's kernel must have two axes, not the shape %s",
                   shape_text(tensor_shape(operands[1])).text);
    struct tensor image = image_from_tensor(g, operands[0], "convolve2d's image");
    struct tensor kernel = image_from_tensor(g, operands[1], "convolve2d's kernel");
    if (tensor_size(image) == 0 || tensor_size(kernel) == 0)
        graph_fail(g, E_SHAPE, "convolve2d's %s is empty", tensor_size(image) ? "kernel" : "image");
    enum mode mode = object_to_choice(g, call->args[2], mode_names, "convolve2d's mode");
    enum pad_mode boundary =
        boundaries[object_to_choice(g, call->args[3], boundary_names, "convolve2d's boundary")];
    struct tensor fill = parse_fill(g, call->args[4], type);

    struct pad_widths margins = margins_of(tensor_shape(kernel), mode);
    bool fills_zeros = boundary == PAD_CONSTANT && is_zero(call->args[4]);
    struct tensor result;
    if (mode == MODE_VALID)
        result = convolve_valid(g, image, kernel);
    else if (fills_zeros && goes_in_tiles(g, image, kernel))
        result = slide_in_tiles(g, image, kernel, margins);
    else
        result = slide(g, extend(g, image, margins, boundary, fill), kernel);
    return image_to_object(g, result, tensor_rank(operands[0]));
}
