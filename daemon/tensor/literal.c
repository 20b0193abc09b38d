/* Numbers, strings, null and nested lists as tensors. Their values are checked and converted on
 * the host; a list that holds tensors is stacked on the device. */
#include "tensor/literal.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "ops/scalar.h"
#include "tensor/axes.h"
#include "tensor/calendar.h"
#include "tensor/cast.h"
#include "tensor/columns.h"
#include "tensor/decimal/literal.h"
#include "tensor/filter.h"
#include "tensor/move.h"
#include "tensor/promote.h"
#include "tensor/tensor.h"
#include "tensor/texts.h"

/* What a literal holds, at any depth. */
struct survey {
    unsigned kinds; /* a bit for each enum object_kind */
    bool negative, past_i64, has_decimals;
    int n_items;
};

static bool holds(const struct survey *survey, enum object_kind kind)
{
    return survey->kinds >> kind & 1;
}

/* `what` is a phrase for an argument, or else the one word of a function or an operator. */
static noreturn void fail_not_array(struct graph *g, struct object object, bool in_list,
                                    const char *what)
{
    const char *advice = "";
    if (object.kind == OBJECT_TABLE)
        advice =
            graph_printf(g, "; pick a column, as in %s", column_text(g, object.table.names[0]));
    else if (object.kind == OBJECT_RESULTS)
        advice = "; pick one with [0]";
    graph_fail(g, E_TYPE, "%s %s an array, not %s%s%s", what,
               strchr(what, ' ') ? "must be" : "takes", in_list ? "a list with " : "",
               object_describe(g, object), advice);
}

static void survey_add(struct graph *g, struct survey *survey, const struct object *object,
                       int depth, const char *what)
{
    graph_spend(g, 1);
    if (object->kind == OBJECT_LIST) {
        if (depth == MAX_RANK)
            graph_fail(g, E_SHAPE, "%s has more than %d axes", what, MAX_RANK);
        survey->n_items += object->list.count;
        for (int i = 0; i < object->list.count; i++)
            survey_add(g, survey, &object->list.items[i], depth + 1, what);
        return;
    }
    if ((object->kind < OBJECT_NULL || object->kind > OBJECT_STRING) &&
        object->kind != OBJECT_TENSOR)
        fail_not_array(g, *object, depth > 0, what);
    survey->kinds |= 1U << object->kind;
    survey->has_decimals |=
        object->kind == OBJECT_TENSOR && object->tensor.dtype.id == TYPE_DECIMAL;
    survey->negative |= object->kind == OBJECT_INTEGER && object->integer < 0;
    survey->past_i64 |= object->kind == OBJECT_INTEGER && object->integer > INT64_MAX;
}

static struct survey survey_of(struct graph *g, struct object object, const char *what)
{
    struct survey survey = {0};
    survey_add(g, &survey, &object, 0, what);
    return survey;
}

static enum type number_type(const struct survey *survey)
{
    if (holds(survey, OBJECT_FLOAT) || (survey->past_i64 && survey->negative))
        return TYPE_F64;
    if (holds(survey, OBJECT_INTEGER))
        return survey->past_i64 ? TYPE_U64 : TYPE_I64;
    return holds(survey, OBJECT_BOOL) ? TYPE_BOOL : TYPE_NONE;
}

struct dtype object_dtype(struct graph *g, struct object object, const char *what)
{
    object = object_sole(object);
    if (object.kind == OBJECT_TENSOR)
        return object.tensor.dtype;
    struct survey survey = survey_of(g, object, what);
    if (holds(&survey, OBJECT_TENSOR)) {
        if (survey.has_decimals)
            return objects_common_dtype(g, object.list.items, object.list.count, what);
        struct dtype dtype = dtype_of(TYPE_NONE);
        for (int i = 0; i < object.list.count; i++)
            dtype = dtype_promote(g, dtype, object_dtype(g, object.list.items[i], what));
        return dtype;
    }
    if (!holds(&survey, OBJECT_STRING))
        return dtype_of(survey.kinds ? number_type(&survey) : TYPE_F64);
    if (number_type(&survey) != TYPE_NONE)
        graph_fail(g, E_TYPE, "%s mixes strings and numbers", what);
    return dtype_of(TYPE_STR);
}

bool type_holds_integer(enum type type, wide_int value)
{
    return value >= scalar_lowest(type).i && value <= scalar_highest(type).u;
}

bool number_convert(struct object number, enum type type, union scalar *converted)
{
    bool is_real = number.kind == OBJECT_FLOAT;
    if (type_is_float(type)) {
        *converted = is_real ? (union scalar){.f = number.real}
                             : scalar_cast(type, number.integer < 0 ? TYPE_I64 : TYPE_U64,
                                           (union scalar){.u = (uint64_t)number.integer});
        return true;
    }
    bool whole = !is_real || (fabs(number.real) <= 0x1p64 && number.real == trunc(number.real));
    wide_int value = is_real && whole ? (wide_int)number.real : number.integer;
    *converted = (union scalar){.u = (uint64_t)value};
    if (type == TYPE_TIME)
        return whole && value >= 0 && value <= MICROSECONDS_PER_DAY;
    return whole && type_holds_integer(type_storage(type), value);
}

static union scalar number_as(struct graph *g, struct object number, enum type type,
                              const char *what)
{
    union scalar converted;
    if (number_convert(number, type, &converted))
        return converted;
    wide_int value = number.integer;
    if (number.kind == OBJECT_FLOAT)
        graph_fail(g, E_VALUE, "%s: %.15g does not fit %s", what, number.real, type_name(type));
    graph_fail(g, E_VALUE, "%s: %s%" PRIu64 " is out of range for %s", what, value < 0 ? "-" : "",
               (uint64_t)(value < 0 ? -value : value), type_name(type));
}

static union scalar clock_as(struct graph *g, const char *text, enum type type, const char *what)
{
    union scalar value;
    if (!calendar_parse_clock(text, strlen(text), &value.i) ||
        (type == TYPE_TIME && value.u > MICROSECONDS_PER_DAY))
        graph_fail(g, E_VALUE, "%s: \"%.60s\" is not a %s such as \"%s\"", what, text,
                   type_name(type), type == TYPE_TIME ? "23:59:59.5" : "-36:30:00");
    return value;
}

static union scalar time_as(struct graph *g, const char *text, enum type type, const char *what)
{
    int64_t time;
    if (!calendar_parse(text, strlen(text), &time))
        graph_fail(g, E_VALUE, "%s: \"%.60s\" is not a %s such as \"2020-01-31%s\"", what, text,
                   type_name(type), type == TYPE_DATE ? "" : " 23:59:59.5");
    if (type == TYPE_DATE && time % MICROSECONDS_PER_DAY != 0)
        graph_fail(g, E_VALUE, "%s: \"%s\" has a time of day, which a date cannot hold", what,
                   text);
    return (union scalar){.i = type == TYPE_DATE ? time / MICROSECONDS_PER_DAY : time};
}

static union scalar leaf_as(struct graph *g, const struct object *leaf, const struct tensor *tensor,
                            const char *what)
{
    enum type type = tensor->dtype.id;
    graph_spend(g, 1);
    if (leaf->kind == OBJECT_NULL)
        return (union scalar){0};
    if (leaf->kind != OBJECT_STRING && type != TYPE_STR)
        return number_as(g, *leaf, type, what);
    if (leaf->kind != OBJECT_STRING || type_is_plain(type))
        graph_fail(g, E_TYPE, "%s must be %s, not %s", what, type_name(type),
                   object_describe(g, *leaf));
    if (type != TYPE_STR)
        return (type_is_clock(type) ? clock_as : time_as)(g, leaf->string, type, what);
    struct text_span text = {leaf->string, strlen(leaf->string)};
    return (union scalar){.i = texts_find(tensor->dictionary, text, NULL)};
}

/* A literal's items in row-major order. */
struct leaves {
    struct shape shape;
    size_t count;
    const struct object **items;
};

static noreturn void fail_ragged(struct graph *g, const char *what)
{
    graph_fail(g, E_SHAPE, "%s is a ragged list: its items differ in shape", what);
}

static void leaves_add(struct graph *g, struct leaves *leaves, const struct object *object,
                       int depth, const char *what)
{
    bool is_list = object->kind == OBJECT_LIST;
    if (is_list != (depth < leaves->shape.rank) ||
        (is_list && object->list.count != leaves->shape.dims[depth]))
        fail_ragged(g, what);
    if (!is_list)
        leaves->items[leaves->count++] = object;
    for (int i = 0; is_list && i < object->list.count; i++)
        leaves_add(g, leaves, &object->list.items[i], depth + 1, what);
}

static struct leaves leaves_of(struct graph *g, const struct object *object,
                               const struct survey *survey, const char *what)
{
    struct leaves leaves = {.items = GRAPH_NEW(g, const struct object *, survey->n_items + 1)};
    for (const struct object *first = object; first && first->kind == OBJECT_LIST;
         first = first->list.count ? first->list.items : NULL)
        leaves.shape.dims[leaves.shape.rank++] = first->list.count;
    leaves_add(g, &leaves, object, 0, what);
    return leaves;
}

static const struct traced_dictionary *leaves_dictionary(struct graph *g,
                                                         const struct leaves *leaves)
{
    struct text_span *texts = GRAPH_NEW(g, struct text_span, leaves->count + 1);
    size_t count = 0;
    for (size_t i = 0; i < leaves->count; i++)
        if (leaves->items[i]->kind == OBJECT_STRING)
            texts[count++] =
                (struct text_span){leaves->items[i]->string, strlen(leaves->items[i]->string)};
    return texts_collect(g, texts, count);
}

static struct node *leaf_scalar(struct graph *g, const struct object *leaf,
                                const struct tensor *tensor, const char *what)
{
    enum type storage = type_storage(tensor->dtype.id);
    union scalar value = leaf_as(g, leaf, tensor, what);
    if (!leaf->free || !type_is_plain(tensor->dtype.id)) {
        object_pin(g, *leaf);
        return node_scalar(g, storage, value);
    }
    struct free_number converted = {FREE_CONVERTED, storage, .operands = {{leaf->free}},
                                    .value = value};
    return node_free_scalar(g, storage,
                            (struct free_operand){free_number_add(g, &converted), value});
}

static struct node *leaves_data(struct graph *g, const struct leaves *leaves,
                                const struct tensor *tensor, const char *what)
{
    enum type storage = type_storage(tensor->dtype.id);
    if (leaves->shape.rank == 0)
        return leaf_scalar(g, leaves->items[0], tensor, what);
    size_t size_bytes = type_size(storage);
    char *elements = graph_alloc(g, leaves->count + 1, size_bytes);
    for (size_t i = 0; i < leaves->count; i++)
        scalar_store(storage, elements + i * size_bytes,
                     leaf_as(g, leaves->items[i], tensor, what));
    return node_data(g, storage, &leaves->shape, elements);
}

static struct node *leaves_validity(struct graph *g, const struct leaves *leaves)
{
    if (leaves->shape.rank == 0)
        return node_integer(g, TYPE_BOOL, leaves->items[0]->kind != OBJECT_NULL);
    bool *valid = GRAPH_NEW(g, bool, leaves->count);
    for (size_t i = 0; i < leaves->count; i++)
        valid[i] = leaves->items[i]->kind != OBJECT_NULL;
    return node_data(g, TYPE_BOOL, &leaves->shape, valid);
}

static struct tensor stack_items(struct graph *g, struct list list, struct dtype dtype,
                                 const char *what)
{
    struct tensor *items = GRAPH_NEW(g, struct tensor, list.count);
    tensors_convert(g, list.items, list.count, dtype, items, what);
    for (int i = 0; i < list.count; i++) {
        items[i] = tensor_settle(g, items[i]);
        if (!shape_equal(tensor_shape(items[i]), tensor_shape(items[0])))
            fail_ragged(g, what);
    }
    struct shape row = *tensor_shape(items[0]);
    if (row.rank == MAX_RANK)
        graph_fail(g, E_SHAPE, "%s has more than %d axes", what, MAX_RANK);
    shape_insert_axis(g, &row, 0, 1);
    for (int i = 0; i < list.count; i++)
        items[i] = TENSOR_MOVE(g, items[i], node_broadcast, &row);
    return tensor_concatenate(g, items, list.count, 0);
}

struct tensor object_to_tensor_as(struct graph *g, struct object object, struct dtype dtype,
                                  const char *what)
{
    object = object_sole(object);
    if (object.kind == OBJECT_TENSOR)
        return tensor_cast(g, object.tensor, dtype, true);
    struct survey survey = survey_of(g, object, what);
    if (holds(&survey, OBJECT_TENSOR))
        return tensor_cast(g, stack_items(g, object.list, object_dtype(g, object, what), what),
                           dtype, true);
    struct leaves leaves = leaves_of(g, &object, &survey, what);
    struct tensor tensor = {.dtype = dtype};
    if (dtype.id == TYPE_STR)
        tensor.dictionary = leaves_dictionary(g, &leaves);
    if (dtype.id == TYPE_DECIMAL)
        tensor = decimal_from_leaves(g, leaves.items, &leaves.shape, dtype, what);
    else
        tensor.planes[0] = leaves_data(g, &leaves, &tensor, what);
    if (holds(&survey, OBJECT_NULL))
        tensor.valid = leaves_validity(g, &leaves);
    return tensor;
}

struct tensor object_to_tensor(struct graph *g, struct object object, const char *what)
{
    struct dtype dtype = object_dtype(g, object, what);
    return object_to_tensor_as(g, object, dtype.id == TYPE_NONE ? dtype_of(TYPE_F64) : dtype, what);
}

struct tensor object_to_array(struct graph *g, struct object object, const char *what)
{
    return tensor_settle(g, object_to_tensor(g, object, what));
}

struct tensor object_to_parameter(struct graph *g, struct object object, struct dtype dtype,
                                  const char *what)
{
    object = object_sole(object);
    if (object.kind != OBJECT_TENSOR)
        return object_to_tensor_as(g, object, dtype, what);
    if (!object.was_plain_list || !(type_is_plain(dtype.id) || dtype.id == TYPE_DECIMAL))
        return object.tensor;
    return tensor_cast(g, object.tensor, dtype, !type_is_float(dtype.id));
}
