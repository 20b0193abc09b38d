/* The steps that find rows' places by their keys, and reduce values into those places. */
#include <assert.h>

#include "device/window.h"
#include "ir/narrow_atomics.h"
#include "ir/primitives.h"
#include "ir/walk.h"

enum {
    /* A table that makes a key search this far is too full to be worth finishing. */
    PROBES_IN_SMALL_TABLE = 256,
    MAX_AGGREGATE_PARTS = 64,
};

static struct node *aggregate_whole(struct graph *g, enum reduce_op op, struct node *positions,
                                    struct node *values, int64_t count)
{
    if (type_size(values->type) == 8 && has_narrow_atomics(g, positions, values)) {
        if (op == REDUCE_MIN || op == REDUCE_MAX)
            return narrow_atomics_extreme(g, op, positions, values, count);
        if (op == REDUCE_SUM && values->type == TYPE_F64)
            return narrow_atomics_sum(g, positions, values, count);
    }
    struct node *fused_inputs[] = {positions, values};
    struct step_spec spec = {.kind = STEP_AGGREGATE,
                             .params.aggregate.ops = {op},
                             .space = positions->shape,
                             .n_fused_inputs = 2,
                             .fused_inputs = fused_inputs,
                             .n_outputs = 1,
                             .outputs = &(struct step_output){values->type, {1, {count}}}};
    return node_step(g, &spec)[0];
}

static bool is_elementwise(const struct node *node, int input, const void *context)
{
    (void)context;
    return !node->memory.buffer &&
           (node->kind == NODE_MAP || node->kind == NODE_CHECK || node->kind == NODE_VIEW ||
            (node->kind == NODE_GATHER && input == 1));
}

/* Into how many ranges of rows an aggregate must be split to fit its device. It is 1 if the
 * positions and values fit, either as they are or as the arrays that they are computed from. */
static int64_t count_parts(struct graph *g, struct node *positions, struct node *values)
{
    uint64_t room_bytes =
        device_step_room_bytes(positions->device ? positions->device : g->default_device);
    uint64_t n_rows = (uint64_t)positions->count, row_bytes = 0;
    if (positions->shape.rank != 1 ||
        n_rows * (sizeof(int64_t) + type_size(values->type)) <= room_bytes)
        return 1;
    struct node_walk walk =
        node_walk(g, (struct node *[]){positions, values}, 2, is_elementwise, NULL);
    for (int i = 0; i < walk.count; i++) {
        const struct node *node = walk.items[i];
        if (node->count == positions->count && node->kind != NODE_IOTA &&
            !is_elementwise(node, 1, NULL))
            row_bytes += type_size(node->type);
    }
    if (n_rows <= room_bytes / MAX(row_bytes, 1))
        return 1;
    return (int64_t)MIN(2 * (double)n_rows * (double)row_bytes / (double)room_bytes + 1,
                        MAX_AGGREGATE_PARTS);
}

struct node *node_aggregate(struct graph *g, enum reduce_op op, struct node *positions,
                            struct node *values, int64_t count)
{
    static const enum op joins[] = {[REDUCE_SUM] = OP_ADD,
                                    [REDUCE_PROD] = OP_MUL,
                                    [REDUCE_MIN] = OP_MIN,
                                    [REDUCE_MAX] = OP_MAX};
    assert(positions->type == TYPE_I64 && type_size(values->type) >= 4 && count > 0);
    values = node_broadcast(g, values, &positions->shape);
    int64_t n_parts = count_parts(g, positions, values);
    if (n_parts == 1)
        return aggregate_whole(g, op, positions, values, count);
    struct node *total = NULL;
    int64_t length = (positions->count + n_parts - 1) / n_parts;
    for (int64_t start = 0; start < positions->count; start += length) {
        int64_t n_rows = MIN(length, positions->count - start);
        struct node *part = aggregate_whole(g, op, node_slice(g, positions, 0, start, n_rows, 1),
                                            node_slice(g, values, 0, start, n_rows, 1), count);
        total = total ? node_binary(g, joins[op], total, part) : part;
    }
    return total;
}

struct shape shape_as_rows(const struct shape *shape)
{
    return shape->rank > 1 ? *shape : (struct shape){2, {1, shape->dims[0]}};
}

struct node **node_sort(struct graph *g, struct node *keys, struct node *tags,
                        struct sort_request request)
{
    const struct step_output outputs[] = {{keys->type, keys->shape}, {TYPE_I64, keys->shape}};
    const struct shape space = shape_as_rows(&keys->shape);
    struct step_spec spec = {.kind = STEP_SORT,
                             .params.order = {request.descending, request.key_bits,
                                              request.gives_keys, request.gives_tags},
                             .space = space,
                             .row_rank = space.rank - 1,
                             .n_inputs = tags ? 2 : 1,
                             .inputs = (struct node *[]){keys, tags},
                             .n_outputs = request.gives_keys + request.gives_tags,
                             .outputs = outputs + !request.gives_keys};
    return node_step(g, &spec);
}

static struct step_output slots_output(const struct node *keys, int64_t capacity)
{
    return (struct step_output){capacity <= INT32_MAX ? TYPE_I32 : TYPE_I64, keys->shape};
}

struct hash_table node_hash_insert(struct graph *g, struct node *keys, int64_t capacity)
{
    assert(keys->type == TYPE_U64);
    const struct step_output outputs[] = {
        {TYPE_U64, {1, {capacity}}}, slots_output(keys, capacity), {TYPE_I32, {1, {1}}}};
    struct step_spec spec = {.kind = STEP_HASH_INSERT,
                             .params.hash.max_probes =
                                 capacity >= keys->count ? capacity : PROBES_IN_SMALL_TABLE,
                             .space = keys->shape,
                             .n_fused_inputs = 1,
                             .fused_inputs = &keys,
                             .n_outputs = ARRAY_LEN(outputs),
                             .outputs = outputs};
    struct node **made = node_step(g, &spec);
    return (struct hash_table){made[0], made[1], made[2]};
}

struct node *node_hash_find(struct graph *g, struct node *table, struct node *keys)
{
    assert(keys->type == TYPE_U64);
    struct step_output slots = slots_output(keys, table->count);
    struct step_spec spec = {.kind = STEP_HASH_FIND,
                             .params.hash.max_probes = table->count,
                             .space = keys->shape,
                             .n_fused_inputs = 1,
                             .fused_inputs = &keys,
                             .n_inputs = 1,
                             .inputs = &table,
                             .n_outputs = 1,
                             .outputs = &slots};
    return node_step(g, &spec)[0];
}
