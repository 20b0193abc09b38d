/* The steps that find rows' places by their keys, and reduce values into those places. */
#include <assert.h>

#include "ir/narrow_atomics.h"
#include "ir/primitives.h"

enum {
    /* A table that makes a key search this far is too full to be worth finishing. */
    PROBES_IN_SMALL_TABLE = 256
};

struct node *node_aggregate(struct graph *g, enum reduce_op op, struct node *positions,
                            struct node *values, int64_t count)
{
    assert(positions->type == TYPE_I64 && type_size(values->type) >= 4 && count > 0);
    values = node_broadcast(g, values, &positions->shape);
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
