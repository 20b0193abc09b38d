/* The mock's steps. They are the reference that kernels are compared with, so each is the most
 * obvious loop that does the job. They run on the mock's thread. */
#include "device/mock/steps.h"

#include <inttypes.h>
#include <math.h>

#include "device/mock/attention.h"
#include "device/mock/order.h"
#include "device/mock/raster.h"
#include "device/mock/reducer.h"
#include "device/mock/relational.h"
#include "device/mock/text.h"
#include "ops/scalar.h"

/* The stores that are made for each row, or those that are made at each point. */
struct store_list {
    bool per_row;
    struct mock_expression values;
};

static enum status stores_init(struct store_list *stores, struct mock_interpreter *in, bool per_row)
{
    const struct step *step = in->step;
    *stores = (struct store_list){per_row};
    int *fused_inputs = interpreter_alloc(in, step->n_stores, sizeof(*fused_inputs));
    if (!fused_inputs)
        return in->status;
    for (int i = 0; i < step->n_stores; i++)
        fused_inputs[i] = step->stores[i].per_row == per_row ? step->stores[i].value : NO_INSTR;
    return expression_init(&stores->values, in, fused_inputs, step->n_stores);
}

static void stores_make(const struct store_list *stores, struct mock_interpreter *in)
{
    expression_evaluate(&stores->values, in);
    for (int i = 0; i < in->step->n_stores; i++) {
        const struct store *store = &in->step->stores[i];
        if (store->per_row == stores->per_row)
            slot_write(in, store->slot, point_position(in, store->access),
                       in->values[store->value]);
    }
}

/* The accumulators from `first` up to `end`, which are updated in one walk along a row. */
struct accumulator_pass {
    int first, end;
    struct mock_expression inputs;
};

static enum status pass_init(struct accumulator_pass *pass, struct mock_interpreter *in, int first)
{
    const struct accumulator *accumulators = in->step->accumulators;
    int fused_inputs[2 * STEP_MAX_ACCUMULATORS];
    int n_fused_inputs = 0;
    pass->first = pass->end = first;
    while (pass->end < in->step->n_accumulators &&
           accumulators[pass->end].pass == accumulators[first].pass) {
        fused_inputs[n_fused_inputs++] = accumulators[pass->end].value;
        fused_inputs[n_fused_inputs++] = accumulators[pass->end++].predicate;
    }
    return expression_init(&pass->inputs, in, fused_inputs, n_fused_inputs);
}

static struct mock_reducer accumulator_start(const struct step *step, int number)
{
    const struct accumulator *accumulator = &step->accumulators[number];
    return reducer_start(accumulator->op, step->code[accumulator->value].type);
}

static void pass_reduce_row(const struct accumulator_pass *pass, struct mock_interpreter *in)
{
    struct mock_reducer reducers[STEP_MAX_ACCUMULATORS];
    for (int i = pass->first; i < pass->end; i++)
        reducers[i] = accumulator_start(in->step, i);
    int64_t position = 0;
    ALONG_ROW (in) {
        expression_evaluate(&pass->inputs, in);
        for (int i = pass->first; i < pass->end; i++) {
            const struct accumulator *accumulator = &in->step->accumulators[i];
            if (accumulator->predicate == NO_INSTR || in->values[accumulator->predicate].u)
                reducer_add(&reducers[i], in->values[accumulator->value], position);
        }
        position++;
    }
    for (int i = pass->first; i < pass->end; i++)
        in->results[i] = reducer_result(&reducers[i]);
}

/* Also runs a map, which is a reduction with no accumulators and one point in each row. */
static enum status run_reduce(struct mock_interpreter *in)
{
    struct store_list for_row, at_point;
    TRY(stores_init(&for_row, in, true));
    TRY(stores_init(&at_point, in, false));
    struct accumulator_pass passes[STEP_MAX_ACCUMULATORS];
    int n_passes = 0;
    for (int first = 0; first < in->step->n_accumulators; first = passes[n_passes++].end)
        TRY(pass_init(&passes[n_passes], in, first));

    FOR_ROWS (in) {
        for (int i = 0; i < n_passes; i++)
            pass_reduce_row(&passes[i], in);
        if (for_row.values.count > 0)
            stores_make(&for_row, in);
        if (at_point.values.count > 0)
            ALONG_ROW (in)
                stores_make(&at_point, in);
    }
    return in->status;
}

static enum status run_scan(struct mock_interpreter *in)
{
    struct store_list stores;
    struct accumulator_pass pass;
    TRY(stores_init(&stores, in, false));
    TRY(pass_init(&pass, in, 0));
    FOR_ROWS (in) {
        struct mock_reducer sum = accumulator_start(in->step, 0);
        ALONG_ROW (in) {
            expression_evaluate(&pass.inputs, in);
            reducer_add(&sum, in->values[in->step->accumulators[0].value], 0);
            in->results[0] = reducer_result(&sum);
            stores_make(&stores, in);
        }
    }
    return in->status;
}

/* One side of a matmul, evaluated once for a batch: a run of k values for each m, or each n. */
struct matmul_operand {
    int instr, axis;
    struct mock_expression expression;
    union scalar *runs;
};

static enum status operand_init(struct matmul_operand *operand, struct mock_interpreter *in,
                                int side)
{
    const struct step *step = in->step;
    operand->instr = step->fused_inputs[side];
    operand->axis = step->rank - 3 + side;
    operand->runs = interpreter_alloc(in, step->dims[operand->axis] * step_row_length(step),
                                      sizeof(*operand->runs));
    TRY(in->status);
    return expression_init(&operand->expression, in, &operand->instr, 1);
}

static void operand_evaluate(struct matmul_operand *operand, struct mock_interpreter *in)
{
    union scalar *next = operand->runs;
    FOR_AXES (in, operand->axis, operand->axis + 1) {
        ALONG_ROW (in) {
            expression_evaluate(&operand->expression, in);
            *next++ = in->values[operand->instr];
        }
    }
}

static const union scalar *operand_run(const struct matmul_operand *operand,
                                       const struct mock_interpreter *in)
{
    return operand->runs + in->point[operand->axis] * step_row_length(in->step);
}

static union scalar dot(enum type type, const union scalar *a, const union scalar *b, int64_t count)
{
    if (type_is_float(type)) {
        long double total = 0;
        for (int64_t k = 0; k < count; k++)
            total += (long double)a[k].f * b[k].f;
        return (union scalar){.f = scalar_round(type, (double)total)};
    }
    union scalar total = {0};
    for (int64_t k = 0; k < count; k++)
        total.u += a[k].u * b[k].u;
    return scalar_cast(type, TYPE_U64, total);
}

static enum status run_matmul(struct mock_interpreter *in)
{
    const struct step *step = in->step;
    struct store_list stores;
    struct matmul_operand left, right;
    TRY(stores_init(&stores, in, true));
    TRY(operand_init(&left, in, 0));
    TRY(operand_init(&right, in, 1));
    FOR_AXES (in, 0, left.axis) {
        operand_evaluate(&left, in);
        operand_evaluate(&right, in);
        FOR_AXES (in, left.axis, step->row_rank) {
            in->results[0] = dot(step->code[left.instr].type, operand_run(&left, in),
                                 operand_run(&right, in), step_row_length(step));
            stores_make(&stores, in);
        }
    }
    return in->status;
}

static enum status run_screen(struct mock_interpreter *in)
{
    const struct step *step = in->step;
    const int64_t n = step->dims[1], k = step->dims[2], chunks = divide_up(n, SCREEN_CHUNK);
    struct matmul_operand left, right;
    TRY(operand_init(&left, in, 0));
    TRY(operand_init(&right, in, 1));
    operand_evaluate(&left, in);
    operand_evaluate(&right, in);
    for (int64_t chunk = 0; chunk < step->dims[0] * chunks; chunk++) {
        const int64_t first = chunk % chunks * SCREEN_CHUNK;
        float highest = NAN;
        for (int64_t i = first; i < MIN(first + SCREEN_CHUNK, n); i++) {
            float sum =
                (float)dot(TYPE_F32, left.runs + chunk / chunks * k, right.runs + i * k, k).f;
            float term = (float)slot_read(in, step->whole_arrays[0], i).f;
            highest = fmaxf(highest, step->params.screen.adds ? sum + term : sum * term);
        }
        slot_write(in, step->whole_arrays[1], chunk, (union scalar){.f = highest});
    }
    return in->status;
}

static enum status run_compact(struct mock_interpreter *in)
{
    const struct step *step = in->step;
    struct mock_expression fused_inputs;
    TRY(expression_init(&fused_inputs, in, step->fused_inputs, step->n_fused_inputs));
    int64_t kept = 0;
    FOR_POINTS (in) {
        expression_evaluate(&fused_inputs, in);
        if (!in->values[step->fused_inputs[0]].u)
            continue;
        for (int i = 0; i < step->n_whole_arrays; i++)
            slot_write(in, step->whole_arrays[i], kept, in->values[step->fused_inputs[i + 1]]);
        kept++;
    }
    for (int i = 0; i < step->n_whole_arrays; i++)
        if (kept != step->slots[step->whole_arrays[i]].count)
            return FAIL(in->err, E_INTERNAL,
                        "a compact step kept %" PRId64 " values of %" PRId64 " expected", kept,
                        step->slots[step->whole_arrays[i]].count);
    return in->status;
}

static enum status run_scatter(struct mock_interpreter *in)
{
    const struct step *step = in->step;
    enum reduce_op op = step->params.scatter.op;
    struct mock_expression fused_inputs;
    TRY(expression_init(&fused_inputs, in, step->fused_inputs, step->n_fused_inputs));
    FOR_POINTS (in) {
        expression_evaluate(&fused_inputs, in);
        int64_t position = in->values[step->fused_inputs[0]].i;
        if (position >= 0)
            slot_reduce(in, step->whole_arrays[0], position, op, in->values[step->fused_inputs[1]]);
    }
    return in->status;
}

static enum status run_user(struct mock_interpreter *in)
{
    return FAIL(in->err, E_UNSUPPORTED,
                "the mock device cannot run OpenCL C: use a gpu or cpu device for kernels");
}

enum status mock_step_run(const struct step *step, const struct mock_slot *slots,
                          const union scalar *scalars, uint64_t *status_word, struct error *err)
{
    static enum status (*const runners[STEP_KIND_COUNT])(struct mock_interpreter * in) = {
        [STEP_MAP] = run_reduce,
        [STEP_REDUCE] = run_reduce,
        [STEP_SCAN] = run_scan,
        [STEP_MATMUL] = run_matmul,
        [STEP_COMPACT] = run_compact,
        [STEP_SCATTER] = run_scatter,
        [STEP_SORT] = mock_sort,
        [STEP_SELECT] = mock_select,
        [STEP_RASTERIZE] = mock_rasterize,
        [STEP_RENDER] = mock_render,
        [STEP_AGGREGATE] = mock_aggregate,
        [STEP_HASH_INSERT] = mock_hash_insert,
        [STEP_HASH_FIND] = mock_hash_find,
        [STEP_TEXT] = mock_text,
        [STEP_ATTENTION] = mock_attention,
        [STEP_SCREEN] = run_screen,
        [STEP_USER] = run_user,
    };
    struct mock_interpreter in = {step, slots, scalars, *status_word, err};
    enum status status = interpreter_init(&in);
    if (status == OK)
        status = runners[step->kind](&in);
    *status_word = in.status_word;
    interpreter_fini(&in);
    return status;
}
