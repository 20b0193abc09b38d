/* Aggregation by position, and a hash table with linear probing. Runs on the mock's thread. */
#include "device/mock/relational.h"

#include "device/mock/reducer.h"

static void fill(struct mock_interpreter *in, int slot, union scalar value)
{
    for (int64_t i = 0; i < in->step->slots[slot].count; i++)
        slot_write(in, slot, i, value);
}

static bool is_f64_sum(const struct step *step, int output)
{
    return step->params.aggregate.ops[output] == REDUCE_SUM &&
           step->slots[step->whole_arrays[output]].type == TYPE_F64;
}

enum status mock_aggregate(struct mock_interpreter *in)
{
    const struct step *step = in->step;
    struct mock_expression fused_inputs;
    TRY(expression_init(&fused_inputs, in, step->fused_inputs, step->n_fused_inputs));
    for (int i = 0; i < step->n_whole_arrays; i++) {
        enum type type = step->slots[step->whole_arrays[i]].type;
        struct mock_reducer nothing = reducer_start(step->params.aggregate.ops[i], type);
        fill(in, step->whole_arrays[i],
             is_f64_sum(step, i) ? (union scalar){.f = -0.0} : reducer_result(&nothing));
    }
    FOR_POINTS (in) {
        expression_evaluate(&fused_inputs, in);
        int64_t position = in->values[step->fused_inputs[0]].i;
        for (int i = 0; i < step->n_whole_arrays && position >= 0; i++) {
            union scalar value = in->values[step->fused_inputs[i + 1]];
            if (is_f64_sum(step, i))
                value.f += 0.0;
            slot_reduce(in, step->whole_arrays[i], position, step->params.aggregate.ops[i], value);
        }
    }
    return in->status;
}

/* The slot that holds `key`, or else the free one where it belongs; -1 if there is neither. */
static int64_t search(struct mock_interpreter *in, union scalar key)
{
    int table = in->step->whole_arrays[0];
    uint64_t capacity = (uint64_t)in->step->slots[table].count;
    uint64_t home = op_apply(OP_HASH, TYPE_U64, TYPE_U64, &key).u;
    for (uint64_t probe = 0; probe < (uint64_t)in->step->params.hash.max_probes; probe++) {
        int64_t slot = (int64_t)((home + probe) % capacity);
        uint64_t found = slot_read(in, table, slot).u;
        if (found == key.u || found == HASH_NO_KEY)
            return slot;
    }
    return -1;
}

enum status mock_hash_insert(struct mock_interpreter *in)
{
    const struct step *step = in->step;
    int table = step->whole_arrays[0];
    struct mock_expression fused_inputs;
    TRY(expression_init(&fused_inputs, in, step->fused_inputs, step->n_fused_inputs));
    fill(in, table, (union scalar){.u = HASH_NO_KEY});
    int64_t point = 0, slot = 0;
    FOR_POINTS (in) {
        expression_evaluate(&fused_inputs, in);
        union scalar key = in->values[step->fused_inputs[0]];
        slot = key.u == HASH_NO_KEY ? step->slots[table].count : search(in, key);
        if (slot < 0)
            break;
        if (key.u != HASH_NO_KEY)
            slot_write(in, table, slot, key);
        slot_write(in, step->whole_arrays[1], point++, (union scalar){.i = slot});
    }
    slot_write(in, step->whole_arrays[2], 0, (union scalar){.i = slot < 0});
    return in->status;
}

enum status mock_hash_find(struct mock_interpreter *in)
{
    const struct step *step = in->step;
    int table = step->whole_arrays[0];
    struct mock_expression fused_inputs;
    TRY(expression_init(&fused_inputs, in, step->fused_inputs, step->n_fused_inputs));
    int64_t point = 0;
    FOR_POINTS (in) {
        expression_evaluate(&fused_inputs, in);
        union scalar key = in->values[step->fused_inputs[0]];
        int64_t slot = search(in, key);
        if (key.u == HASH_NO_KEY)
            slot = step->slots[table].count;
        else if (slot >= 0 && slot_read(in, table, slot).u != key.u)
            slot = -1;
        slot_write(in, step->whole_arrays[1], point++, (union scalar){.i = slot});
    }
    return in->status;
}
