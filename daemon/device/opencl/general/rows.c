/* The general way of STEP_REDUCE and STEP_SCAN. For each pass the interpreter writes the
 * accumulators' terms to plain arrays, and a kernel joins each. The interpreter then makes the
 * stores, but for those that a kernel has made by writing its results there. */
#include <string.h>

#include "device/opencl/general/launchers.h"
#include "device/opencl/general/row_kernels.h"
#include "device/opencl/general/row_programs.h"

struct rows_run {
    struct launch *launch;
    struct row_method fused;
    struct access of_results;
    int n_results;
    struct plain_array results[STEP_MAX_ACCUMULATORS];
    const struct store *made[STEP_MAX_ACCUMULATORS]; /* the store that each of those is, or NULL */
    struct synthetic map;
};

static void move_last(int64_t *by_axis, int axis, int rank)
{
    int64_t moved = by_axis[axis];
    memmove(by_axis + axis, by_axis + axis + 1, (size_t)(rank - 1 - axis) * sizeof(*by_axis));
    by_axis[rank - 1] = moved;
}

/* A map with the results so far. It goes through the points as the memory does, so the axis of the
 * fused method's vectors comes last. */
static void derive(struct rows_run *run, bool per_row)
{
    struct synthetic *map = &run->map;
    synthetic_derive(map, run->launch);
    for (int i = 0; i < run->n_results; i++)
        synthetic_give_result(map, i, run->results[i], run->of_results);
    if (per_row)
        synthetic_drop_row_axes(map);
    move_last(map->step.dims, run->fused.axis, map->step.rank);
    for (int i = 0; i < map->step.n_accesses; i++)
        move_last(map->accesses[i].strides, run->fused.axis, map->step.rank);
}

/* How the step itself finds an element of a plain array that such a map has made. */
static struct access access_of_derived(const struct step *step, int last_axis)
{
    struct access access = {0};
    int64_t stride = step->dims[last_axis];
    access.strides[last_axis] = 1;
    for (int axis = step->rank - 1; axis >= 0; axis--) {
        if (axis == last_axis)
            continue;
        access.strides[axis] = stride;
        stride *= step->dims[axis];
    }
    return access;
}

/* Whether a store only copies an accumulator's results to an array that is laid out as they are. */
static bool is_result(const struct rows_run *run, const struct store *store, int accumulator)
{
    const struct step *step = run->launch->step;
    const struct instr *value = &step->code[store->value];
    bool is = value->kind == INSTR_RESULT && value->ref == accumulator &&
              step->slots[store->slot].use == SLOT_WRITE &&
              store->per_row == (step->kind == STEP_REDUCE);
    for (int axis = 0; is && axis < (store->per_row ? step->row_rank : step->rank); axis++)
        is = step->dims[axis] == 1 ||
             step->accesses[store->access].strides[axis] == run->of_results.strides[axis];
    return is;
}

static enum status place_results(struct rows_run *run, int number)
{
    const struct step *step = run->launch->step;
    const struct accumulator *accumulator = &step->accumulators[number];
    enum type type = keeps_position(accumulator) ? TYPE_I64 : step->code[accumulator->value].type;
    for (const struct store *store = step->stores; store < step->stores + step->n_stores; store++) {
        if (!is_result(run, store, number))
            continue;
        const struct bound_slot *slot = &run->launch->slots[store->slot];
        run->results[number] = (struct plain_array){
            slot->memory, slot->offset + step->accesses[store->access].offset, type};
        run->made[number] = store;
        return OK;
    }
    int64_t count = step_rows(step) * (step->kind == STEP_SCAN ? step_row_length(step) : 1);
    return plain_scratch(run->launch, type, count, &run->results[number]);
}

/* The kernels widen the integers of a sum or a product as they load them. */
static int term_of(const struct step *step, const struct accumulator *accumulator)
{
    const struct instr *value = &step->code[accumulator->value];
    bool widens = (accumulator->op == REDUCE_SUM || accumulator->op == REDUCE_PROD) &&
                  value->kind == INSTR_OP && value->op == OP_CAST && type_is_integer(value->type) &&
                  !type_is_float(step->code[value->args[0]].type);
    return widens ? value->args[0] : accumulator->value;
}

/* Runs the pass of the first accumulator that has no results yet. */
static enum status run_pass(struct rows_run *run)
{
    const struct step *step = run->launch->step;
    const struct accumulator *first = &step->accumulators[run->n_results], *end = first;
    int values[2 * STEP_MAX_ACCUMULATORS], n_values = 0;
    for (; end < step->accumulators + step->n_accumulators && end->pass == first->pass; end++) {
        values[n_values++] = term_of(step, end);
        if (end->predicate != NO_INSTR)
            values[n_values++] = end->predicate;
    }
    struct plain_array plain[ARRAY_LEN(values)];
    derive(run, false);
    TRY(synthetic_make_plain(&run->map, n_values, values, plain));
    TRY(synthetic_interpret(&run->map));

    const struct plain_array *next = plain;
    for (const struct accumulator *each = first; each < end; each++) {
        TRY(place_results(run, run->n_results));
        struct row_arrays arrays = {.values = *next++, .results = run->results[run->n_results++]};
        if (each->predicate != NO_INSTR)
            arrays.predicates = *next++;
        TRY(row_kernels_run(run->launch, &run->fused, each->op, &arrays));
    }
    return OK;
}

static enum status make_stores(struct rows_run *run, bool per_row)
{
    struct synthetic *map = &run->map;
    derive(run, per_row);
    synthetic_keep_stores(map, per_row);
    for (int i = map->step.n_stores - 1; i >= 0; i--) {
        const struct instr *value = &run->launch->step->code[map->stores[i].value];
        const struct store *made = value->kind == INSTR_RESULT ? run->made[value->ref] : NULL;
        if (made && made->slot == map->stores[i].slot && made->access == map->stores[i].access)
            map->stores[i] = map->stores[--map->step.n_stores];
    }
    return synthetic_interpret(map);
}

static enum status run_rows(struct launch *launch)
{
    const struct step *step = launch->step;
    struct rows_run run = {launch, row_fused_method(launch)};
    run.of_results =
        step->kind == STEP_SCAN ? access_of_derived(step, run.fused.axis) : access_of_rows(step);
    while (run.n_results < step->n_accumulators)
        TRY(run_pass(&run));
    TRY(make_stores(&run, true));
    return make_stores(&run, false);
}

const struct general_launcher general_rows = {run_rows, row_programs_request};
