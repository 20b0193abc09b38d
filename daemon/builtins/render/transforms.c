/* The matrices that place a model and a camera, with OpenGL's conventions: they multiply column
 * vectors, the camera looks down -z, and angles are in degrees. They are worked out on the host,
 * so one costs no kernel. */
#include <math.h>

#include "builtins/render/render.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/index/index.h"
#include "tensor/literal.h"
#include "tensor/promote.h"

enum {
    SIDE = 4,
    MAX_FOLDED_DEPTH = 8, /* of products within products */
};

static const struct shape matrix_shape = {2, {SIDE, SIDE}};

struct transform {
    double at[SIDE][SIDE];
};

struct direction {
    double x, y, z;
};

static struct node *transform_node(struct graph *g, const struct transform *transform)
{
    float *elements = GRAPH_NEW(g, float, SIDE *SIDE);
    for (int i = 0; i < SIDE * SIDE; i++)
        elements[i] = (float)transform->at[i / SIDE][i % SIDE];
    return node_data(g, TYPE_F32, &matrix_shape, elements);
}

static struct object transform_object(struct graph *g, struct transform transform)
{
    return object_tensor(tensor_of(transform_node(g, &transform)));
}

/* False unless the node is host data or a product of such matrices. */
static bool transform_fold(const struct node *node, int depth, struct transform *result)
{
    if (!shape_equal(&node->shape, &matrix_shape) || !type_is_float(node->type))
        return false;
    if (node->kind == NODE_DATA) {
        for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
            result->at[i / SIDE][i % SIDE] =
                scalar_load(node->type, (const char *)node->data + i * type_size(node->type)).f;
        return true;
    }
    struct transform a, b;
    if (node->kind != NODE_MATMUL || node->type != TYPE_F32 || depth == MAX_FOLDED_DEPTH ||
        !transform_fold(node->inputs[0], depth + 1, &a) ||
        !transform_fold(node->inputs[1], depth + 1, &b))
        return false;
    *result = (struct transform){0};
    for (int i = 0; i < SIDE * SIDE; i++)
        for (int k = 0; k < SIDE; k++)
            result->at[i / SIDE][i % SIDE] += a.at[i / SIDE][k] * b.at[k][i % SIDE];
    return true;
}

struct node *object_to_transform(struct graph *g, struct object object, const char *what)
{
    struct tensor matrix = object.kind == OBJECT_TENSOR
                               ? tensor_settle(g, object.tensor)
                               : object_to_tensor_as(g, object, dtype_of(TYPE_F32), what);
    tensor_require_plain(g, matrix, what);
    if (!shape_equal(tensor_shape(matrix), &matrix_shape))
        graph_fail(g, E_SHAPE, "%s must be a 4 by 4 matrix, not %s", what,
                   object_describe(g, object));
    struct node *node = without_nulls(g, matrix, what);
    struct transform folded;
    return transform_fold(node, 0, &folded) ? transform_node(g, &folded)
                                            : node_cast(g, node, TYPE_F32);
}

static double finite_number(struct graph *g, struct object object, const char *what)
{
    double number = object_to_real(g, object, what);
    if (!isfinite(number))
        graph_fail(g, E_VALUE, "%s must be finite, not %g", what, number);
    return number;
}

/* An array on a device is read back. */
static struct direction object_to_direction(struct graph *g, struct object object, const char *what)
{
    bool listed = object_is_sequence(object) && object.list.count == 3;
    if (!listed &&
        !shape_equal(tensor_shape(object_to_array(g, object, what)), &(struct shape){1, {3}}))
        graph_fail(g, E_SHAPE, "%s must be three numbers, not %s", what,
                   object_describe(g, object));
    double parts[3];
    for (int i = 0; i < 3; i++) {
        struct object index = object_integer(i);
        parts[i] = finite_number(
            g, listed ? object.list.items[i] : object_index(g, object, (struct list){1, &index}),
            what);
    }
    return (struct direction){parts[0], parts[1], parts[2]};
}

static double dot(struct direction a, struct direction b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static struct direction cross(struct direction a, struct direction b)
{
    return (struct direction){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static struct direction unit(struct graph *g, struct direction a, const char *if_zero)
{
    double length = hypot(hypot(a.x, a.y), a.z);
    if (length == 0)
        graph_fail(g, E_VALUE, "%s", if_zero);
    return (struct direction){a.x / length, a.y / length, a.z / length};
}

struct object trace_look_at(struct graph *g, const struct builtin_call *call)
{
    struct direction eye = object_to_direction(g, call->args[0], "look_at's eye");
    struct direction target = object_to_direction(g, call->args[1], "look_at's target");
    struct direction up = {0, 1, 0};
    if (object_is_given(call->args[2]))
        up = object_to_direction(g, call->args[2], "look_at's up");
    struct direction z =
        unit(g, (struct direction){eye.x - target.x, eye.y - target.y, eye.z - target.z},
             "look_at's eye and target are the same point");
    struct direction x = unit(g, cross(up, z), "look_at's up lies along the line of sight");
    struct direction y = cross(z, x);
    return transform_object(g, (struct transform){{{x.x, x.y, x.z, 0 - dot(x, eye)},
                                                   {y.x, y.y, y.z, 0 - dot(y, eye)},
                                                   {z.x, z.y, z.z, 0 - dot(z, eye)},
                                                   {0, 0, 0, 1}}});
}

struct object trace_perspective(struct graph *g, const struct builtin_call *call)
{
    double fov = finite_number(g, call->args[0], "perspective's fov");
    double aspect = finite_number(g, call->args[1], "perspective's aspect");
    double near = finite_number(g, call->args[2], "perspective's near");
    double far = object_to_real(g, call->args[3], "perspective's far");
    if (fov <= 0 || fov >= 180)
        graph_fail(g, E_VALUE, "perspective's fov must be between 0 and 180 degrees, not %g", fov);
    if (aspect <= 0)
        graph_fail(g, E_VALUE, "perspective's aspect must be above 0, not %g", aspect);
    if (near <= 0 || !(far > near))
        graph_fail(g, E_VALUE, "perspective needs 0 < near < far, not %g and %g", near, far);
    /* In a form that holds for an infinite `far` too. */
    double focal = 1 / tan(fov * M_PI / 360), stretch = 1 / (1 - near / far);
    return transform_object(g, (struct transform){{{focal / aspect, 0, 0, 0},
                                                   {0, focal, 0, 0},
                                                   {0, 0, 1 - 2 * stretch, -2 * near * stretch},
                                                   {0, 0, -1, 0}}});
}

/* Exact at right angles, so that a quarter turn keeps edges on the grid. */
static double sine_of_degrees(double angle)
{
    angle = fmod(angle, 360);
    return fmod(angle, 180) == 0 ? 0 : sin(angle * M_PI / 180);
}

struct object trace_rotate(struct graph *g, const struct builtin_call *call)
{
    double angle = fmod(finite_number(g, call->args[0], "rotate's angle"), 360);
    struct direction a =
        unit(g, object_to_direction(g, call->args[1], "rotate's axis"), "rotate's axis is zero");
    double s = sine_of_degrees(angle), c = sine_of_degrees(angle + 90), t = 1 - c;
    return transform_object(
        g,
        (struct transform){{{t * a.x * a.x + c, t * a.x * a.y - s * a.z, t * a.x * a.z + s * a.y},
                            {t * a.x * a.y + s * a.z, t * a.y * a.y + c, t * a.y * a.z - s * a.x},
                            {t * a.x * a.z - s * a.y, t * a.y * a.z + s * a.x, t * a.z * a.z + c},
                            {0, 0, 0, 1}}});
}

struct object trace_translate(struct graph *g, const struct builtin_call *call)
{
    struct direction by = object_to_direction(g, call->args[0], "translate's offset");
    return transform_object(
        g, (struct transform){{{1, 0, 0, by.x}, {0, 1, 0, by.y}, {0, 0, 1, by.z}, {0, 0, 0, 1}}});
}
