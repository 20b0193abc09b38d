/* Fits a reduction's method to its sizes. The aim throughout is enough bytes in flight for each
 * item, whatever the size of one load, within the registers that it has. */
#include "device/opencl/steps/reduce_fit.h"

enum {
    MOST_UNITS = 32,        /* that an item has in flight */
    MOST_POINTS = 128,      /* in those units */
    MOST_CHAIN_POINTS = 32, /* each of which stays in a register from pass to pass */
    MOST_UNROLLED_CODE = 8192,
    MOST_HELD_STATE_BYTES = 160,
    MOST_HELD_LANES = 1024,
    /* A lane of a short row takes no more, so that neighbouring items read neighbouring bytes. */
    SHORT_ROW_UNITS = 4,
};

bool reduce_is_worth_fitting(const struct step *step, const struct tuning *tuning)
{
    return tuning->fitted_points > 0 && tuning->group_size > 1 &&
           step_rows(step) * step_row_length(step) >= tuning->fitted_points;
}

/* What the loads along the vectors' axis are like. */
struct traffic {
    int point_bytes; /* that come from memory */
    bool shared;     /* some are the same for every row, and come from the cache */
};

static struct traffic traffic_of(const struct step *step)
{
    struct traffic traffic = {0};
    for (const struct instr *in = step->code; in < step->code + step->n_code; in++) {
        if (in->kind != INSTR_LOAD || !access_varies(step, in->ref, step->row_rank, step->rank))
            continue;
        if (step_rows(step) == 1 || access_varies(step, in->ref, 0, step->row_rank))
            traffic.point_bytes += (int)type_size(in->type);
        else
            traffic.shared = true;
    }
    if (traffic.point_bytes == 0)
        traffic.point_bytes = sizeof(float);
    return traffic;
}

/* The widest vectors that are aligned in every row. Results, which may be of a wider type than the
 * elements, have no say unless they are much of the traffic. */
static int fit_width(const struct launch *launch, const struct tuning *tuning,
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
    int points = MIN(bytes / traffic_of(step).point_bytes, MOST_UNROLLED_CODE / step->n_code);
    points = MIN(points, method->whole_rows ? MOST_CHAIN_POINTS : MOST_POINTS);
    return 1 << log2_down(MIN(MAX(points / method->width, 1), MOST_UNITS));
}

/* The classes are 1, 2, 3, 4, 6, 8, 12 and so on. */
static int next_class(int units)
{
    return units + MAX((1 << log2_down(MAX(units, 1))) / 2, 1);
}

static int count_held_rows(const struct step *step, const struct tuning *tuning,
                           const struct row_method *method)
{
    if (method->whole_rows)
        return 1;
    int units = units_for(step, method, tuning->held_bytes << traffic_of(step).shared);
    int most = MOST_HELD_STATE_BYTES / (int)state_size(step, index_type(step, tuning), 1);
    return 1 << log2_down(MAX(MIN(units / method->batch, most), 1));
}

/* False if a row is too long to be one batch. */
static bool try_holding(const struct launch *launch, const struct tuning *tuning,
                        struct row_method *method)
{
    const struct step *step = launch->step;
    if (method->across || step->dims[method->axis] % method->width != 0)
        return false;
    int64_t units = step_row_length(step) / method->width;
    int lanes_log2 = MAX(log2_up(MIN(divide_up(units, SHORT_ROW_UNITS), tuning->row_lanes)),
                         log2_up(divide_up(units, units_for(step, method, tuning->held_bytes))));
    int64_t lanes = INT64_C(1) << lanes_log2, group_size = MAX(lanes, method->group_size);
    int64_t board_bytes = group_size * (int64_t)state_size(step, index_type(step, tuning), 1);
    if (lanes > (method->whole_rows ? MOST_HELD_LANES : tuning->held_lanes) ||
        (size_t)group_size > launch->facts->max_group_size || board_bytes > tuning->local_bytes)
        return false;

    int below = 0;
    while (next_class(below) * lanes < units)
        below = next_class(below);
    method->group_size = (int)group_size;
    method->lanes_log2 = lanes_log2;
    method->batch = next_class(below);
    method->sure_units = method->batch * lanes == units ? method->batch : below;
    method->held_rows = count_held_rows(step, tuning, method);
    return true;
}

void reduce_fit(const struct launch *launch, const struct tuning *tuning, struct row_method *method)
{
    const struct step *step = launch->step;
    method->fitted = true;
    method->width = fit_width(launch, tuning, method);
    method->group_size = row_group_size(step, tuning, method);
    if (try_holding(launch, tuning, method))
        return;
    int deep = MAX(units_for(step, method, tuning->streamed_bytes), tuning->batch);
    method->batch = MIN(deep, 1 << log2_up(step_row_length(step)));
    method->lanes_log2 = (int)rows_shape(launch->facts, step, tuning, method).lanes_log2;
}
