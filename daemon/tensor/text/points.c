#include "tensor/text/points.h"

#include <string.h>

#include "tensor/filter.h"

/* The operands that are tensors, texts first. */
struct tensor_operands {
    int count, n_texts;
    struct tensor tensors[2 * TEXT_OPERANDS];
};

static struct tensor_operands tensor_operands_of(const struct text_function *function)
{
    struct tensor_operands operands = {0};
    for (int i = 0; i < function->n_texts; i++)
        if (!function->texts[i].constant)
            operands.tensors[operands.count++] = function->texts[i].tensor;
    operands.n_texts = operands.count;
    for (int i = 0; i < function->n_numbers; i++)
        operands.tensors[operands.count++] = function->numbers[i];
    return operands;
}

/* The operand whose entries are the points, or -1. */
static int choose_entries(struct graph *g, const struct tensor_operands *operands)
{
    int varying = -1;
    for (int i = 0; i < operands->count; i++) {
        if (tensor_size(operands->tensors[i]) == 1)
            continue;
        if (varying >= 0 || i >= operands->n_texts)
            return -1;
        varying = i;
    }
    if (varying < 0)
        return -1;
    struct tensor x = operands->tensors[varying];
    return entries_count(texts_entries(g, x)) <= tensor_size(x) ? varying : -1;
}

static struct node *for_each_point(struct graph *g, const struct text_points *points,
                                   struct node *values)
{
    if (values->count != 1)
        values = node_broadcast(g, values, &points->shape);
    return node_reshape(g, values, &(struct shape){1, {values->count}});
}

/* Nulls get one more point, past the entries, which reads as empty. */
static struct text_operand take_entries(struct graph *g, struct text_points *points,
                                        struct tensor x, bool has_empty_nulls)
{
    struct entries entries = texts_entries(g, x);
    /* A small dictionary is on the host, and nothing else would tie the work to x's device. */
    struct text_operand operand = {entries.bytes, node_pin(g, entries.offsets, tensor_device(x))};
    struct node *codes = texts_codes(g, x);
    points->call.count = entries_count(entries);
    if (has_empty_nulls) {
        codes = node_select(g, x.valid, codes, node_integer(g, TYPE_I64, points->call.count++));
        operand.codes =
            node_cast(g, node_iota(g, &(struct shape){1, {points->call.count}}), TYPE_I32);
    }
    points->of_element = node_broadcast(g, codes, &points->shape);
    return operand;
}

/* A null reads as empty, so it costs nothing. */
static struct text_operand take_elements(struct graph *g, const struct text_points *points,
                                         struct tensor x)
{
    struct entries entries = texts_entries(g, x);
    struct node *codes = node_cast(g, texts_codes(g, x), TYPE_I32);
    if (x.valid)
        codes = node_select(g, x.valid, codes, node_integer(g, TYPE_I32, -1));
    return (struct text_operand){entries.bytes, entries.offsets, for_each_point(g, points, codes)};
}

struct text_points text_points_of(struct graph *g, struct text_function function)
{
    struct tensor_operands operands = tensor_operands_of(&function);
    for (int i = 0; function.fails_by_point && i < operands.count; i++)
        operands.tensors[i] = tensor_settle(g, operands.tensors[i]);
    struct text_points points = {{function.op, function.mode, .table = function.table},
                                 .keep = tensors_align(g, operands.tensors, operands.count)};
    for (int i = 0; i < operands.count; i++) {
        points.shape = shape_broadcast(g, &points.shape, tensor_shape(operands.tensors[i]));
        if (!function.reads_null_as_empty)
            points.valid = node_both(g, points.valid, operands.tensors[i].valid);
    }
    if (points.valid)
        points.valid = node_broadcast(g, points.valid, &points.shape);
    points.call.count = shape_count(&points.shape);

    const int by_entries = function.fails_by_point ? -1 : choose_entries(g, &operands);
    int next = 0;
    for (int i = 0; i < function.n_texts; i++) {
        const char *constant = function.texts[i].constant;
        if (constant) {
            points.call.texts[i] = text_operand_of(g, constant, strlen(constant));
            continue;
        }
        struct tensor x = operands.tensors[next];
        points.call.texts[i] =
            next++ == by_entries
                ? take_entries(g, &points, x, function.reads_null_as_empty && x.valid)
                : take_elements(g, &points, x);
    }
    for (int i = 0; i < function.n_numbers; i++)
        points.call.numbers[i] = for_each_point(g, &points, tensor_data(operands.tensors[next++]));
    return points;
}

struct tensor text_points_spread(struct graph *g, const struct text_points *points,
                                 struct node *values)
{
    struct tensor result = tensor_of(points->of_element ? node_gather(g, values, points->of_element)
                                                        : node_reshape(g, values, &points->shape));
    result.valid = points->valid;
    result.keep = points->keep;
    return result;
}

struct tensor text_points_spread_entries(struct graph *g, const struct text_points *points,
                                         struct entries entries)
{
    static const int64_t one_empty[] = {0, 0};
    struct node *codes = points->of_element ? points->of_element : node_iota(g, &points->shape);
    codes = node_pin(g, node_cast(g, codes, TYPE_I32), entries.bytes->device);
    if (entries_count(entries) == 0)
        entries.offsets = node_data(g, TYPE_I64, &(struct shape){1, {2}}, one_empty);
    return texts_make(g, (struct tensor){.valid = points->valid, .keep = points->keep}, codes,
                      entries);
}

struct tensor text_apply_number(struct graph *g, struct text_function function, enum type type)
{
    const struct text_points points = text_points_of(g, function);
    return text_points_spread(g, &points, node_text_number(g, &points.call, type));
}

struct tensor text_apply(struct graph *g, struct text_function function)
{
    const struct text_points points = text_points_of(g, function);
    const struct text_operand written = node_text_entries(g, &points.call);
    return text_points_spread_entries(g, &points, (struct entries){written.bytes, written.offsets});
}

/* An entry that no element uses may be anything, so a bad one fails only where it is met. */
struct tensor text_apply_parser(struct graph *g, struct text_function function, struct dtype dtype,
                                const char *problem)
{
    if (problem && !function.texts[0].constant)
        function.texts[0].tensor = tensor_settle(g, function.texts[0].tensor);
    const int n_planes = dtype_plane_count(dtype);
    enum type types[1 + MAX_PLANES] = {TYPE_BOOL};
    for (int plane = 0; plane < n_planes; plane++)
        types[1 + plane] = dtype_plane_type(dtype, plane);
    const struct text_points points = text_points_of(g, function);
    struct node **results = node_text_numbers(g, &points.call, types, 1 + n_planes);
    struct node *is_read = tensor_data(text_points_spread(g, &points, results[0]));
    struct node *bad = node_both(g, node_unary(g, OP_NOT, is_read), points.valid);

    struct tensor result = {.dtype = dtype, .valid = points.valid, .keep = points.keep};
    for (int plane = 0; plane < n_planes; plane++) {
        struct node *values = tensor_data(text_points_spread(g, &points, results[1 + plane]));
        result.planes[plane] = problem ? node_check(g, values, bad, E_VALUE, problem) : values;
    }
    return problem ? result : tensor_with_valid(result, node_both(g, result.valid, is_read));
}

struct text_argument text_limit_pattern(struct graph *g, struct text_argument pattern,
                                        const char *what)
{
    const char *problem = graph_printf(g, "%s may have at most %d bytes", what, TEXT_PATTERN_BYTES);
    if (pattern.constant && strlen(pattern.constant) > TEXT_PATTERN_BYTES)
        graph_fail(g, E_LIMIT, "%s", problem);
    if (pattern.constant)
        return pattern;
    struct tensor x = pattern.tensor;
    struct node *offsets = texts_entries(g, x).offsets, *codes = texts_codes(g, x);
    struct node *lengths =
        node_binary(g, OP_SUB, node_gather(g, offsets, node_binary_int(g, OP_ADD, codes, 1)),
                    node_gather(g, offsets, codes));
    struct node *is_long =
        node_binary(g, OP_LT, node_integer(g, TYPE_I64, TEXT_PATTERN_BYTES), lengths);
    x.planes[0] =
        node_check(g, tensor_data(x), node_both(g, is_long, tensor_live(g, x)), E_LIMIT, problem);
    return text_column(x);
}

struct node *text_table(struct graph *g, const int32_t *words, int64_t count)
{
    return node_data(g, TYPE_I32, &(struct shape){1, {count}}, words);
}
