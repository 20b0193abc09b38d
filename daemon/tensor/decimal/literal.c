#include "tensor/decimal/literal.h"

#include "tensor/decimal/decimal.h"
#include "tensor/literal.h"
#include "tensor/promote.h"

struct written_number object_written(struct object number)
{
    if (number.kind == OBJECT_STRING)
        return written_parse(number.string);
    if (number.kind != OBJECT_FLOAT)
        return (struct written_number){number.integer, 0, true};
    return number.written.is_known ? number.written : written_of_real(number.real);
}

struct dtype object_dtype_with_decimals(struct graph *g, struct object object, const char *what)
{
    struct dtype own = object_dtype(g, object, what);
    if (object_is_number(object)) {
        struct written_number number = object_written(object_pin(g, object));
        return number.is_known ? written_dtype(number) : own;
    }
    if (object.kind != OBJECT_LIST)
        return own;
    struct dtype dtype = dtype_of(TYPE_NONE);
    for (int i = 0; i < object.list.count; i++)
        dtype = dtype_promote(g, dtype, object_dtype_with_decimals(g, object.list.items[i], what));
    return dtype;
}

struct tensor object_to_tensor_with_decimals(struct graph *g, struct object object,
                                             const char *what)
{
    struct dtype dtype = object_dtype_with_decimals(g, object, what);
    return object_to_tensor_as(g, object, dtype.id == TYPE_NONE ? dtype_decimal(1, 0) : dtype,
                               what);
}

static wide_int leaf_digits(struct graph *g, struct object leaf, struct dtype dtype,
                            const char *what)
{
    graph_spend(g, 1);
    if (leaf.kind == OBJECT_NULL)
        return 0;
    struct written_number number =
        written_rescale(object_written(object_pin(g, leaf)), dtype.scale);
    if (number.is_known && written_dtype(number).precision <= dtype.precision)
        return number.digits;
    double real = leaf.kind == OBJECT_FLOAT ? leaf.real : (double)leaf.integer;
    graph_fail(g, E_VALUE, "%s: %s does not fit %s", what,
               leaf.kind == OBJECT_STRING ? graph_printf(g, "\"%.60s\"", leaf.string)
                                          : graph_printf(g, "%.16g", real),
               dtype_name(dtype).text);
}

static struct digits digits_of_leaves(struct graph *g, const struct object *const *leaves,
                                      const struct shape *shape, struct dtype dtype,
                                      const char *what)
{
    if (shape->rank == 0)
        return digits_constant(g, leaf_digits(g, *leaves[0], dtype, what));
    int64_t count = shape_count(shape);
    int64_t *low = GRAPH_NEW(g, int64_t, count + 1), *high = GRAPH_NEW(g, int64_t, count + 1);
    wide_uint bound = 0;
    for (int64_t i = 0; i < count; i++) {
        wide_int digits = leaf_digits(g, *leaves[i], dtype, what);
        low[i] = (int64_t)digits;
        high[i] = (int64_t)(digits >> 64);
        bound = MAX(bound, wide_abs(digits));
    }
    if (bound <= INT64_MAX)
        return (struct digits){node_data(g, TYPE_I64, shape, low), NULL, bound};
    return (struct digits){node_data(g, TYPE_U64, shape, low), node_data(g, TYPE_I64, shape, high),
                           bound};
}

struct tensor decimal_from_leaves(struct graph *g, const struct object *const *leaves,
                                  const struct shape *shape, struct dtype dtype, const char *what)
{
    return decimal_make(g, (struct tensor){0}, dtype,
                        digits_of_leaves(g, leaves, shape, dtype, what), what);
}
