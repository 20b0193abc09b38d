/* Casts between text and the other dtypes. */
#include "tensor/cast.h"
#include "ops/scalar.h"
#include "tensor/calendar.h"
#include "tensor/object.h"
#include "tensor/text/points.h"
#include "tensor/text/powers.h"

static enum text_time time_kind(enum type type)
{
    if (type_is_time(type))
        return type == TYPE_DATE ? TEXT_DATE : TEXT_TIMESTAMP;
    return type == TYPE_TIME ? TEXT_TIME : TEXT_DURATION;
}

/* The greatest magnitudes of a positive and of a negative value. */
static struct node *integer_limits(struct graph *g, struct dtype dtype)
{
    wide_int power = 1;
    for (int i = 0; i < dtype.precision; i++)
        power *= 10;
    const bool is_decimal = dtype.id == TYPE_DECIMAL;
    const wide_int limits[] = {is_decimal ? power - 1 : (wide_int)scalar_highest(dtype.id).u,
                               is_decimal ? power - 1 : -(wide_int)scalar_lowest(dtype.id).i};
    int32_t *words = GRAPH_NEW(g, int32_t, 8);
    for (int i = 0; i < 8; i++)
        words[i] = (int32_t)(limits[i / 4] >> 32 * (i % 4));
    return text_table(g, words, 8);
}

static const char *describe_wanted(struct graph *g, struct dtype dtype)
{
    switch (dtype.id) {
    case TYPE_BOOL:
        return "true or false";
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
        return "a date or time such as \"2020-01-31 23:59:59\"";
    case TYPE_TIME:
        return "a time such as \"23:59:59\"";
    case TYPE_DURATION:
        return "a duration such as \"-49:30:00\"";
    default:
        return type_is_float(dtype.id)
                   ? "a number"
                   : graph_printf(g, "a number that fits %s", dtype_name(dtype).text);
    }
}

/* Routines give no result of two bytes, and read a date as a timestamp. */
static struct dtype dtype_read_as(struct dtype dtype)
{
    if (dtype.id == TYPE_DATE)
        return dtype_of(TYPE_TIMESTAMP);
    if (type_size(dtype.id) == 2)
        return dtype_of(type_is_float(dtype.id) ? TYPE_F64 : TYPE_I32);
    return dtype;
}

static struct text_function parser_of(struct graph *g, struct dtype dtype)
{
    if (dtype.id == TYPE_BOOL)
        return (struct text_function){TEXT_PARSE_BOOL};
    if (type_is_float(dtype.id))
        return (struct text_function){TEXT_PARSE_FLOAT, (int)type_size(dtype_read_as(dtype).id),
                                      text_powers_of_ten(g)};
    if (type_is_time(dtype.id) || type_is_clock(dtype.id))
        return (struct text_function){TEXT_PARSE_TIME, (int)time_kind(dtype.id)};
    return (struct text_function){TEXT_PARSE_INTEGER,
                                  dtype.id == TYPE_DECIMAL ? dtype.scale : TEXT_WHOLE,
                                  integer_limits(g, dtype)};
}

struct tensor text_parse(struct graph *g, struct tensor x, struct dtype dtype, bool safe)
{
    struct text_function parser = parser_of(g, dtype);
    parser.texts[parser.n_texts++] = text_column(x);
    const char *problem =
        graph_printf(g, "text that is not %s; cast(x, %s, safe=false) makes such text null",
                     describe_wanted(g, dtype), dtype_name(dtype).text);
    struct tensor value = text_apply_parser(g, parser, dtype_read_as(dtype), safe ? problem : NULL);
    return tensor_cast(g, value, dtype, safe && dtype.id == TYPE_DATE);
}

static struct tensor format_bool(struct graph *g, struct tensor x)
{
    static const char bytes[] = "falsetrue";
    static const int64_t offsets[] = {0, 5, 9};
    return texts_make(g, x, node_cast(g, tensor_data(x), TYPE_I32),
                      (struct entries){node_data(g, TYPE_U8, &(struct shape){1, {9}}, bytes),
                                       node_data(g, TYPE_I64, &(struct shape){1, {3}}, offsets),
                                       .is_distinct = true, .is_sorted = true});
}

/* Other values with the nulls and pending filter of `x`. */
static struct tensor number_like(struct tensor x, struct node *values)
{
    return (struct tensor){dtype_of(values->type), {values}, .valid = x.valid, .keep = x.keep};
}

static struct tensor format_float(struct graph *g, struct tensor x)
{
    const bool is_double = x.dtype.id == TYPE_F64;
    struct node *value = node_cast(g, tensor_data(x), is_double ? TYPE_F64 : TYPE_F32);
    if (!is_double)
        value = node_cast(g, node_map(g, OP_BITCAST, TYPE_U32, &value), TYPE_U64);
    return text_apply(g, (struct text_function){TEXT_FORMAT_FLOAT, is_double ? 8 : 4,
                                                text_powers_of_ten(g), .n_numbers = 1,
                                                .numbers = {number_like(x, value)}});
}

static struct tensor format_integer(struct graph *g, struct tensor x)
{
    const bool is_decimal = x.dtype.id == TYPE_DECIMAL;
    const bool is_signed = type_is_signed(x.planes[0]->type);
    struct node *low = node_cast(g, x.planes[0], is_signed ? TYPE_I64 : TYPE_U64);
    struct node *high = x.planes[1];
    if (!high)
        high = is_signed ? node_binary_int(g, OP_SHR, low, 63) : node_integer(g, TYPE_I64, 0);
    struct node *n_whole =
        node_integer(g, TYPE_I64, !is_decimal || x.dtype.precision > x.dtype.scale);
    struct tensor upper =
        high->shape.rank == low->shape.rank ? number_like(x, high) : tensor_of(high);
    return text_apply(
        g, (struct text_function){TEXT_FORMAT_INTEGER, is_decimal ? x.dtype.scale : TEXT_WHOLE,
                                  .n_numbers = 3,
                                  .numbers = {number_like(x, low), upper, tensor_of(n_whole)}});
}

void text_function_take_time(struct graph *g, struct text_function *function, struct tensor x)
{
    struct node *value = node_cast(g, tensor_data(x), TYPE_I64);
    struct tensor *numbers = function->numbers;
    function->n_numbers = 2;
    numbers[0] = numbers[1] = tensor_of(node_integer(g, TYPE_I64, 0));
    if (x.dtype.id != TYPE_TIMESTAMP) {
        numbers[x.dtype.id != TYPE_DATE] = number_like(x, value);
        return;
    }
    numbers[0] = number_like(x, node_binary_int(g, OP_FLOOR_DIV, value, MICROSECONDS_PER_DAY));
    numbers[1] = number_like(x, node_binary_int(g, OP_MOD, value, MICROSECONDS_PER_DAY));
}

struct tensor text_format(struct graph *g, struct tensor x)
{
    const enum type type = x.dtype.id;
    if (type == TYPE_STR)
        return x;
    if (type == TYPE_BOOL)
        return format_bool(g, x);
    if (type_is_float(type))
        return format_float(g, x);
    if (!type_is_time(type) && !type_is_clock(type))
        return format_integer(g, x);
    struct text_function function = {TEXT_FORMAT_TIME, (int)time_kind(type)};
    text_function_take_time(g, &function, x);
    return text_apply(g, function);
}
