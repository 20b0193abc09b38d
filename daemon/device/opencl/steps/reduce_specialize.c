/* Specializes a reduction's method for its sizes. The aim throughout is enough bytes in flight for
 * each item, whatever the size of one load, within the registers that it has. */
#include "device/opencl/steps/reduce_specialize.h"

enum {
    MOST_UNITS = 32,        /* that an item has in flight */
    MOST_POINTS = 128,      /* in those units */
    MOST_CHAIN_POINTS = 32, /* each of which stays in a register from pass to pass */
    MOST_UNROLLED_CODE = 8192,
    MOST_BYTES_IN_REGISTERS = 160,
    MOST_LANES_IN_REGISTERS = 1024,
    /* A lane of a short row takes no more, so that neighbouring items read neighbouring bytes. */
    SHORT_ROW_UNITS = 4,
};

bool reduce_is_worth_specializing(const struct step *step, const struct tuning *tuning)
{
    return tuning->fitted_points > 0 && tuning->group_size > 1 &&
           step_rows(step) * step_row_length(step) >= tuning->fitted_points;
}

/* The bytes that come from memory for each point. An input that is the same for every row comes
 * from the cache, and does not count. */
static int point_bytes(const struct step *step)
{
    size_t bytes = 0;
    for (const struct instr *in = step->code; in < step->code + step->n_code; in++)
        if (in->kind == INSTR_LOAD && access_varies(step, in->ref, step->row_rank, step->rank) &&
            (step_rows(step) == 1 || access_varies(step, in->ref, 0, step->row_rank)))
            bytes += type_size(in->type);
    return (int)(bytes ? bytes : sizeof(float));
}

/* The widest vectors that are aligned in every row. Results, which may be of a wider type than the
 * elements, limit the width only where they are much of the traffic. */
static int aligned_width(const struct launch *launch, const struct tuning *tuning,
                         const struct row_method *method)
{
    struct step loads = *launch->step;
    if (!method->stores_points && step_row_length(&loads) > SHORT_ROW_UNITS)
        loads.n_stores = 0;
    int width = row_vector_width(&loads, tuning, method);

    struct bound_slot aligned[STEP_MAX_SLOTS] = {0};
    struct launch bound = *launch;
    bound.slots = launch->slots ? launch->slots : aligned;
    while (width > 1 && !vectors_fit(&bound, tuning, method->axis, width))
        width /= 2;
    return width;
}

/* How many units make `bytes`, as far as registers and the size of the code allow. */
static int units_for(const struct step *step, const struct row_method *method, int bytes)
{
    int points = MIN(bytes / point_bytes(step), MOST_UNROLLED_CODE / step->n_code);
    points = MIN(points, method->whole_rows ? MOST_CHAIN_POINTS : MOST_POINTS);
    return 1 << log2_down(MIN(MAX(points / method->width, 1), MOST_UNITS));
}

/* The classes are 1, 2, 3, 4, 6, 8, 12 and so on. */
static int next_class(int units)
{
    return units + MAX((1 << log2_down(MAX(units, 1))) / 2, 1);
}

static int count_rows_in_registers(const struct step *step, const struct tuning *tuning,
                                   const struct row_method *method)
{
    if (method->whole_rows)
        return 1;
    int units = units_for(step, method, tuning->held_bytes);
    int most = MOST_BYTES_IN_REGISTERS / (int)accumulators_size(step, index_type(step, tuning), 1);
    return 1 << log2_down(MAX(MIN(units / method->batch, most), 1));
}

/* False if a row is too long to be one batch. Rows that are `neighbours` in memory get as few lanes
 * as can hold them, since it is then the lane groups that read side by side. */
static bool try_in_registers(const struct launch *launch, const struct tuning *tuning,
                             bool neighbours, struct row_method *method)
{
    const struct step *step = launch->step;
    if (step->dims[method->axis] % method->width != 0)
        return false;
    int64_t units = step_row_length(step) / method->width;
    int lanes_log2 = log2_up(divide_up(units, units_for(step, method, tuning->held_bytes)));
    if (!neighbours)
        lanes_log2 =
            MAX(lanes_log2, log2_up(MIN(divide_up(units, SHORT_ROW_UNITS), tuning->row_lanes)));
    int64_t lanes = INT64_C(1) << lanes_log2, group_size = MAX(lanes, method->group_size);
    int64_t scratch_bytes =
        group_size * (int64_t)accumulators_size(step, index_type(step, tuning), 1);
    if (lanes > (method->whole_rows ? MOST_LANES_IN_REGISTERS : tuning->held_lanes) ||
        (size_t)group_size > launch->facts->max_group_size || scratch_bytes > tuning->local_bytes)
        return false;

    int below = 0;
    while (next_class(below) * lanes < units)
        below = next_class(below);
    method->group_size = (int)group_size;
    method->lanes_log2 = lanes_log2;
    method->batch = next_class(below);
    method->sure_units = method->batch * lanes == units ? method->batch : below;
    method->rows_in_registers = count_rows_in_registers(step, tuning, method);
    return true;
}

/* Going across rows with no vectors is slow in two cases, which rows in registers avoid. Very short
 * rows put too little in flight. And where only a few rows lie side by side, as the channels of
 * pixels do, a lane group reads fewer cache lines if it goes along one. */
static bool try_columns_in_registers(const struct launch *launch, const struct tuning *tuning,
                                     struct row_method *method)
{
    const struct step *step = launch->step;
    bool few_side_by_side = step->dims[method->axis] <= SHORT_ROW_UNITS;
    if (method->width > 1 || !(few_side_by_side || step_row_length(step) <= MOST_UNITS / 2))
        return false;
    struct row_method along = *method;
    along.across = false;
    along.axis = step->rank - 1;
    if (!try_in_registers(launch, tuning, !few_side_by_side, &along))
        return false;
    *method = along;
    return true;
}

static void specialize(const struct launch *launch, const struct tuning *tuning,
                       struct row_method *method)
{
    const struct step *step = launch->step;
    method->specialized = true;
    method->width = aligned_width(launch, tuning, method);
    method->group_size = row_group_size(step, tuning, method);
    if (method->across ? try_columns_in_registers(launch, tuning, method)
                       : try_in_registers(launch, tuning, false, method))
        return;
    if (method->across)
        method->side_by_side =
            MAX(tuning->side_bytes / (point_bytes(step) * method->width), COALESCED_LANE_GROUPS);
    /* Single elements across rows straddle cache lines, so less of what is in flight is of use. */
    int bytes = tuning->streamed_bytes * (method->across && method->width == 1 ? 2 : 1);
    int deep = MAX(units_for(step, method, bytes), tuning->batch);
    method->batch = MIN(deep, 1 << log2_up(step_row_length(step)));
    method->lanes_log2 = (int)rows_shape(launch->facts, step, tuning, method).lanes_log2;
}

struct row_method reduce_choose_method(const struct launch *launch, const struct tuning *tuning)
{
    struct row_method method = {0};
    row_method_choose(launch->step, tuning, &method);
    if (reduce_is_worth_specializing(launch->step, tuning))
        specialize(launch, tuning, &method);
    return method;
}
