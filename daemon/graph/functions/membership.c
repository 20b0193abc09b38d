/* isin: whether each element equals any of some values. A few are compared one by one. More go
 * into hash tables on the device, so the work grows with the sum of the two sizes. */
#include "graph/families.h"
#include "graph/functions/operands.h"

enum {
    MAX_COMPARED = 16,
    MIN_TABLE_BITS = 12,
    SLOTS_PER_VALUE = 8,
    /* Past this a table is not worth its memory: more rounds do the same work. */
    MAX_ROOMY_BITS = 26,
};

/* 2^64 over the golden ratio. Its odd multiples give each round another hash function. */
#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

static struct object equal(struct graph *g, struct tensor x, struct object value)
{
    return objects_compare(g, OP_EQ, (struct object[]){object_tensor(x), value}, "isin");
}

static struct node *either(struct graph *g, struct node *found, struct node *more)
{
    return found ? node_binary(g, OP_OR, found, more) : more;
}

static bool is_short_list(struct object values)
{
    if (values.kind != OBJECT_LIST || values.list.count > MAX_COMPARED)
        return false;
    for (int i = 0; i < values.list.count; i++)
        if (values.list.items[i].kind > OBJECT_STRING)
            return false;
    return true;
}

static struct node *compare_each(struct graph *g, struct tensor x, struct list values)
{
    struct node *found = NULL;
    for (int i = 0; i < values.count; i++)
        if (values.items[i].kind != OBJECT_NULL)
            found = either(g, found, equal(g, x, values.items[i]).tensor.data);
    return found;
}

static struct node *slots_of(struct graph *g, struct node *keys, int bits, uint64_t round)
{
    if (type_is_float(keys->type))
        keys = node_binary_int(g, OP_ADD, keys, 0); /* -0.0 must hash as 0.0 */
    struct node *mixed = node_binary_int(g, OP_MUL, node_map(g, OP_HASH, TYPE_U64, &keys),
                                         (int64_t)(HASH_MULTIPLIER * (2 * round + 1)));
    return node_cast(g, node_binary_int(g, OP_SHR, mixed, 64 - bits), TYPE_I64);
}

static int table_bits(int64_t count)
{
    int bits = MIN_TABLE_BITS;
    while ((INT64_C(1) << bits) < count * (bits < MAX_ROOMY_BITS ? SLOTS_PER_VALUE : 1))
        bits++;
    return bits;
}

/* Each round scatters the values into a table without probing; the few that lose their slot to
 * another go on to the next. Unused slots hold a value too, so a look-up is one comparison. */
static struct node *look_up_hashed(struct graph *g, struct node *keys, struct node *values)
{
    struct node *found = NULL;
    for (uint64_t round = 0; values->count > 0; round++) {
        int bits = table_bits(values->count);
        struct node *slots = slots_of(g, values, bits, round);
        struct node *filler = node_broadcast(g, node_slice(g, values, 0, 0, 1, 1),
                                             &(struct shape){1, {INT64_C(1) << bits}});
        struct node *table = node_scatter(g, FOLD_SET, filler, slots, values);
        graph_realize(g, &table, 1);
        struct node *met = node_gather(g, table, slots_of(g, keys, bits, round));
        found = either(g, found, node_binary(g, OP_EQ, met, keys));
        struct node *lost = node_binary(g, OP_NE, node_gather(g, table, slots), values);
        values = tensor_settle(g, tensor_filter(g, tensor_of(values), tensor_of(lost))).data;
    }
    return found;
}

static struct tensor flattened(struct graph *g, struct tensor tensor)
{
    struct shape shape = {1, {tensor.data->count}};
    tensor.data = node_reshape(g, tensor.data, &shape);
    tensor.valid = tensor.valid ? node_reshape(g, tensor.valid, &shape) : NULL;
    return tensor;
}

/* The values in x's type, less those that nothing of that type equals: null, NaN, 0.5 for i32. */
static struct tensor candidates(struct graph *g, struct tensor x, struct object given)
{
    enum type type = objects_common_type(g, (struct object[]){object_tensor(x), given}, 2, "isin");
    if (given.kind != OBJECT_TENSOR && type_is_float(x.type))
        type = x.type; /* plain numbers, as in a comparison */
    else if (type_is_plain(type))
        type = MAX(object_type(g, given, "isin"), TYPE_BOOL);
    struct tensor values;
    tensors_convert(g, &given, 1, type, &values, "isin");
    values = flattened(g, tensor_settle(g, values));
    struct tensor converted = tensor_cast(g, values, x.type, false);
    struct tensor unchanged = equal(g, converted, object_tensor(values)).tensor;
    converted.valid = NULL;
    return tensor_settle(g, tensor_filter(g, converted, unchanged));
}

static struct node *find_members(struct graph *g, struct tensor x, struct object values)
{
    if (is_short_list(values))
        return compare_each(g, x, values.list);
    struct object pair[] = {object_tensor(x), object_tensor(candidates(g, x, values))};
    struct tensor unified[2];
    tensors_unify(g, pair, 2, unified, "isin");
    struct device *device = x.data->device ? x.data->device : g->device;
    return look_up_hashed(g, unified[0].data, node_pin(g, unified[1].data, device));
}

static struct object trace_isin(struct graph *g, const struct call *call)
{
    struct operands operands = call_operands(g, call, 1, call_type(g, call, 1, TYPE_F64));
    struct tensor x = operands.tensors[0];
    struct node *found = find_members(g, x, call->args[1]);
    if (!found)
        found = node_binary(g, OP_LT, x.data, x.data); /* false, with x's shape and device */
    if (object_to_bool(g, call_argument(call, "invert"), false, "invert"))
        found = node_unary(g, OP_NOT, found);
    operands.plain = false;
    return operands_result(g, &operands, found);
}

const struct builtin membership_builtins[] = {
    {"isin", "x, values, assume_unique=, invert=", trace_isin},
    {0},
};
