/* STEP_SORT. Chooses a method for each launch: sort_rows for short rows, sort_runs for a few longer
 * ones, and sort_radix for all others. */
#include "device/opencl/steps/order/sort.h"

#include "device/opencl/steps/launchers.h"

/* Leaves out what a launch binds. */
static struct sort sort_of(const struct opencl_facts *facts, const struct step *step)
{
    const struct slot *keys = &step->slots[step->whole_arrays[0]];
    const struct tuning tuning = tuning_of(facts);
    return (struct sort){
        .tuning = tuning,
        .index = index_type(step, &tuning),
        .rows = step_rows(step),
        .length = step_row_length(step),
        .passes = (int)divide_up(step->params.order.key_bits, 8),
        .arrays = {order_format(keys->type, step->params.order.descending),
                   .takes_tags = step->slots[step->whole_arrays[1]].use == SLOT_READ,
                   .gives_keys = step->params.order.gives_keys,
                   .gives_tags = step->params.order.gives_tags},
    };
}

/* An output is a fresh buffer, so it has no offset. */
static void bind_arrays(struct sort *sort, struct launch *launch)
{
    const int *next = launch->step->whole_arrays;
    const struct bound_slot *keys = &launch->slots[*next++];
    sort->launch = launch;
    sort->keys = keys->memory;
    sort->arrays.keys_offset_bytes = keys->offset * sort->arrays.format.size_bytes;
    if (sort->arrays.takes_tags) {
        sort->tags = launch->slots[*next].memory;
        sort->arrays.tags_offset = launch->slots[*next++].offset;
    }
    if (sort->arrays.gives_keys)
        sort->sorted_keys = launch->slots[*next++].memory;
    if (sort->arrays.gives_tags)
        sort->sorted_tags = launch->slots[*next].memory;
}

static enum status run(struct launch *launch)
{
    struct sort sort = sort_of(launch->facts, launch->step);
    bind_arrays(&sort, launch);
    if (sort_runs_fit(&sort))
        return sort_runs(&sort);
    return sort_rows_fit(&sort) ? sort_rows(&sort) : sort_radix(&sort);
}

static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    const struct sort sort = sort_of(facts, step);
    if (sort_runs_fit(&sort))
        text_printf(out, "merged runs");
    else if (sort_rows_fit(&sort))
        text_printf(out, "local rows");
    else
        text_printf(out, "radix, %d-byte keys", sort.passes);
}

const struct launcher sort_launcher = {run, describe};
