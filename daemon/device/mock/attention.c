/* A row at a time, in f64: its scores, their softmax, and the weighted sum of the values. */
#include "device/mock/attention.h"

#include <math.h>

#include "ops/attention.h"
#include "ops/scalar.h"

struct attention_row {
    struct mock_interpreter *in;
    const struct attention_shape *shape;
    int64_t row;
    int64_t starts[ATTENTION_ARRAY_COUNT]; /* of its batch */
};

static int64_t position(const struct attention_row *at, enum attention_array array, int64_t line,
                        int64_t element)
{
    const struct attention_layout *layout = &at->shape->layouts[array];
    return at->starts[array] + line * layout->line_stride + element * layout->element_stride;
}

static void enter_batch(struct attention_row *at, int64_t batch)
{
    for (int array = 0; array < ATTENTION_ARRAY_COUNT; array++) {
        const struct attention_layout *layout = &at->shape->layouts[array];
        int64_t rest = batch;
        at->starts[array] = layout->offset;
        for (int axis = ATTENTION_BATCH_AXES - 1; axis >= 0; rest /= at->shape->batches[axis--])
            at->starts[array] += rest % at->shape->batches[axis] * layout->batch_strides[axis];
    }
}

static double element(const struct attention_row *at, enum attention_array array, int64_t line,
                      int64_t index)
{
    const int slot = attention_slot(at->in->step, array);
    return slot_read(at->in, slot, position(at, array, line, index)).f;
}

/* Gives their sum. */
static double find_powers(const struct attention_row *at, int64_t keys, double *powers)
{
    double highest = -INFINITY, total = 0;
    for (int64_t key = 0; key < keys; key++) {
        double score = 0;
        for (int64_t i = 0; i < at->shape->depth; i++)
            score +=
                element(at, ATTENTION_QUERIES, at->row, i) * element(at, ATTENTION_KEYS, key, i);
        score *= at->shape->scale;
        /* The bias is added in f32, where a huge one leaves nothing of the score. */
        powers[key] = at->shape->has_bias
                          ? (float)(score + element(at, ATTENTION_BIAS, at->row, key))
                          : score;
        highest = fmax(highest, powers[key]);
    }
    for (int64_t key = 0; key < keys; key++) {
        powers[key] = exp(powers[key] - (highest == -INFINITY ? 0 : highest));
        total += powers[key];
    }
    return total;
}

static void attend(const struct attention_row *at, double *powers)
{
    const struct attention_shape *shape = at->shape;
    const int slot = attention_slot(at->in->step, ATTENTION_RESULT);
    const int64_t keys = shape->is_causal ? MIN(shape->keys, at->row + 1) : shape->keys;
    const double total = find_powers(at, keys, powers);
    const bool is_blank = (shape->blanks == BLANK_EMPTY_ROWS && total == 0) ||
                          (shape->blanks == BLANK_NAN_ROWS && !(total > 0));
    for (int64_t i = 0; i < shape->value_depth; i++) {
        double sum = 0;
        for (int64_t key = 0; key < keys; key++)
            sum += powers[key] * element(at, ATTENTION_VALUES, key, i);
        const double result =
            scalar_round(at->in->step->slots[slot].type, is_blank ? 0 : sum / total);
        slot_write(at->in, slot, position(at, ATTENTION_RESULT, at->row, i),
                   (union scalar){.f = result});
    }
}

enum status mock_attention(struct mock_interpreter *in)
{
    struct attention_row at = {in, &in->step->params.attention};
    double *powers = interpreter_alloc(in, at.shape->keys, sizeof(*powers));
    for (int64_t batch = 0; batch < attention_batches(at.shape); batch++) {
        enter_batch(&at, batch);
        for (at.row = 0; at.row < at.shape->rows && in->status == OK; at.row++)
            attend(&at, powers);
    }
    return in->status;
}
