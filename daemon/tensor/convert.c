/* Arguments that steer an operation: sizes, axes, flags and types. A wrong one is an error that
 * says which argument it is and what it holds. */
#include "tensor/convert.h"

#include <inttypes.h>
#include <string.h>

#include "ir/dry_run.h"
#include "lang/habits.h"
#include "tensor/cast.h"
#include "tensor/filter.h"
#include "tensor/move.h"
#include "tensor/texts.h"

enum {
    MAX_ITEMS = 1 << 16 /* one for each of the most columns; each is read back from the device */
};

static noreturn void fail_kind(struct graph *g, struct object object, const char *what,
                               const char *wanted)
{
    graph_fail(g, E_TYPE, "%s must be %s, not %s", what, wanted, object_describe(g, object));
}

struct object object_from_scalar(enum type type, union scalar value)
{
    if (type_is_float(type))
        return object_float(value.f);
    if (type == TYPE_BOOL)
        return object_bool(value.u);
    return object_integer(type_is_signed(type) ? (wide_int)value.i : (wide_int)value.u);
}

/* A tensor of one number or text as a plain one; anything else as it is. */
static struct object read_back(struct graph *g, struct object object, const char *what)
{
    if (object.kind == OBJECT_TENSOR && object.tensor.dtype.id == TYPE_DECIMAL &&
        tensor_rank(object.tensor) == 0)
        object.tensor = tensor_cast(
            g, object.tensor, dtype_of(object.tensor.dtype.scale ? TYPE_F64 : TYPE_I64), true);
    if (object.kind != OBJECT_TENSOR ||
        !(type_is_plain(object.tensor.dtype.id) || object.tensor.dtype.id == TYPE_STR))
        return object_pin(g, object);
    struct tensor tensor = tensor_settle(g, object.tensor);
    graph_steer(g);
    if (tensor_size(tensor) != 1)
        return object_tensor(tensor);
    union scalar values[] = {{.i = tensor.dtype.id != TYPE_STR}, {.u = true}};
    if (type_is_float(tensor.dtype.id))
        values[0].f = 1;
    if (!graph_read(g, (struct node *[]){tensor_data(tensor), tensor.valid}, tensor.valid ? 2 : 1,
                    values))
        graph_steer(g);
    if (tensor.valid && !values[1].u)
        graph_fail(g, E_VALUE, "%s is null", what);
    if (tensor.dtype.id != TYPE_STR)
        return object_from_scalar(tensor.dtype.id, values[0]);
    const char *text = texts_read(g, tensor);
    return (struct object){text ? OBJECT_STRING : OBJECT_NULL, .string = text};
}

struct object object_to_number(struct graph *g, struct object object, const char *what)
{
    struct object number = read_back(g, object, what);
    if (!object_is_number(number))
        fail_kind(g, number, what, "a number");
    return number;
}

wide_int object_to_wide(struct graph *g, struct object object, const char *what)
{
    struct object number = read_back(g, object, what);
    if (number.kind != OBJECT_INTEGER)
        fail_kind(g, number, what, "an integer");
    return number.integer;
}

int64_t object_to_integer(struct graph *g, struct object object, const char *what)
{
    wide_int value = object_to_wide(g, object, what);
    if (value > INT64_MAX)
        graph_fail(g, E_RANGE, "%s is too large: %" PRIu64, what, (uint64_t)value);
    return (int64_t)value;
}

double object_to_real(struct graph *g, struct object object, const char *what)
{
    struct object number = object_to_number(g, object, what);
    return number.kind == OBJECT_FLOAT ? number.real : (double)number.integer;
}

bool object_to_bool(struct graph *g, struct object object, bool fallback, const char *what)
{
    if (object.kind == OBJECT_ABSENT)
        return fallback;
    struct object flag = read_back(g, object, what);
    if (flag.kind != OBJECT_BOOL && flag.kind != OBJECT_INTEGER)
        fail_kind(g, flag, what, "true or false");
    return flag.integer != 0;
}

struct dtype object_to_dtype(struct graph *g, struct object object, struct dtype fallback,
                             const char *what)
{
    if (object.kind == OBJECT_ABSENT)
        return fallback;
    if (object.kind == OBJECT_TYPE)
        return object.dtype;
    struct dtype named = dtype_from_name(object.kind == OBJECT_STRING ? object.string : "");
    if (named.id != TYPE_NONE)
        return named;
    const char *ours = object.kind == OBJECT_STRING ? habit_find(HABIT_TYPE, object.string) : NULL;
    if (ours)
        graph_fail(g, E_TYPE, "%s must be a type, which \"%s\" is not; write %s", what,
                   object.string, ours);
    if (object.kind == OBJECT_INTEGER)
        graph_fail(g, E_TYPE,
                   "%s must be a type such as f32 or i64, not an integer; several sizes or axes go "
                   "in one list, as in [2, 3]",
                   what);
    fail_kind(g, object, what, "a type such as f32 or i64");
}

const char *object_to_string(struct graph *g, struct object object, const char *fallback,
                             const char *what)
{
    if (object.kind == OBJECT_ABSENT)
        return fallback;
    struct object text = read_back(g, object, what);
    if (text.kind != OBJECT_STRING)
        fail_kind(g, object, what, "a string");
    return text.string;
}

int object_to_choice(struct graph *g, struct object object, const char *const *choices,
                     const char *what)
{
    const char *name = object_to_string(g, object, choices[0], what), *listed = "";
    for (int i = 0; choices[i]; i++)
        if (strcmp(name, choices[i]) == 0)
            return i;
    for (int i = 0; choices[i]; i++)
        listed = graph_printf(g, "%s\"%s\", ", listed, choices[i]);
    graph_fail(g, E_INVALID, "%s is one of %snot \"%s\"", what, listed, name);
}

static void check_rank(struct graph *g, int64_t rank, const char *what)
{
    if (rank > MAX_RANK)
        graph_fail(g, E_SHAPE, "%s has %" PRId64 " axes; the most is %d", what, rank, MAX_RANK);
}

struct list object_to_items(struct graph *g, const struct object *object)
{
    if (object->kind != OBJECT_TENSOR || tensor_rank(object->tensor) != 1)
        return object_items(object);
    struct tensor tensor = tensor_settle(g, object->tensor);
    graph_steer(g);
    if (tensor_size(tensor) > MAX_ITEMS)
        return object_items(object);
    if (tensor_size(tensor) > MAX_RANK) /* or else each item would compute them all */
        graph_realize(g, tensor.planes, 1);
    struct object *items = GRAPH_NEW(g, struct object, tensor_size(tensor));
    for (int i = 0; i < tensor_size(tensor); i++)
        items[i] = object_tensor(TENSOR_MOVE(g, tensor, node_slice, 0, i, 1, 1));
    return (struct list){(int)tensor_size(tensor), items};
}

struct shape object_to_shape(struct graph *g, struct object object, const char *what)
{
    struct list sizes = object_to_items(g, &object);
    check_rank(g, sizes.count, what);
    struct shape shape = {.rank = sizes.count};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = object_to_integer(g, sizes.items[axis], what);
    struct error err = {0};
    if (shape_check(&shape, &err) != OK)
        graph_fail_with(g, &err);
    return shape;
}

int object_to_axis(struct graph *g, struct object object, int rank, const char *what)
{
    int64_t axis = object_to_integer(g, object, what);
    if (axis < -rank || axis >= rank)
        graph_fail(g, E_RANGE, "%s is %" PRId64 ", out of range for an array with %d %s", what,
                   axis, rank, rank == 1 ? "axis" : "axes");
    return (int)(axis < 0 ? axis + rank : axis);
}

unsigned object_to_axes(struct graph *g, struct object object, int rank, const char *what)
{
    struct list list = object_to_items(g, &object);
    unsigned axes = 0;
    for (int i = 0; i < list.count; i++) {
        int axis = object_to_axis(g, list.items[i], rank, what);
        if (axes >> axis & 1)
            graph_fail(g, E_INVALID, "%s names axis %d twice", what, axis);
        axes |= 1U << axis;
    }
    return axes;
}
