/* Names and figures that describe a step to people. */
#include "ops/step.h"

#include "base/util.h"
#include "ops/step_traits.h"

const char *step_kind_name(enum step_kind kind)
{
    return step_traits[kind].name;
}

const char *reduce_op_name(enum reduce_op op)
{
    static const char *const names[] = {
        [REDUCE_SUM] = "sum", [REDUCE_PROD] = "prod",     [REDUCE_MIN] = "min",
        [REDUCE_MAX] = "max", [REDUCE_ARGMIN] = "argmin", [REDUCE_ARGMAX] = "argmax",
        [REDUCE_SET] = "set",
    };
    return names[op];
}

/* The different elements that an access reaches: no more than its points, leaving out the axes
 * that it is broadcast along, and no more than its span, since windows may overlap. */
static uint64_t access_elements(const struct step *step, const struct access *access)
{
    uint64_t points = 1;
    uint64_t span = 1;
    for (int axis = 0; axis < step->rank; axis++) {
        int64_t stride = access->strides[axis];
        if (stride == 0)
            continue;
        points *= (uint64_t)step->dims[axis];
        span += (uint64_t)(stride < 0 ? -stride : stride) * (uint64_t)(step->dims[axis] - 1);
    }
    return MIN(points, span);
}

/* A slot that is read in several ways counts for the widest of them. */
static uint64_t elements_read(const struct step *step, int slot, uint64_t points)
{
    uint64_t elements = 0;
    for (int i = 0; i < step->n_code; i++) {
        const struct instr *instr = &step->code[i];
        if (instr->kind == INSTR_LOAD && instr->slot == slot) {
            uint64_t loaded = access_elements(step, &step->accesses[instr->ref]);
            elements = MAX(elements, loaded);
        } else if (instr->kind == INSTR_FETCH && instr->slot == slot) {
            elements = MAX(elements, points);
        }
    }
    return elements;
}

uint64_t step_bytes(const struct step *step)
{
    uint64_t points = (uint64_t)step_rows(step) * (uint64_t)step_row_length(step);
    uint64_t size_bytes = 0;
    const struct windows *windows = &step->params.windows;
    for (int slot = 0; slot < step->n_slots; slot++)
        if (!windows->rank || slot != step->whole_arrays[0])
            size_bytes += elements_read(step, slot, points) * type_size(step->slots[slot].type);
    for (int i = 0; i < step->n_stores; i++) {
        const struct store *store = &step->stores[i];
        size_bytes += access_elements(step, &step->accesses[store->access]) *
                      type_size(step->slots[store->slot].type);
    }
    bool is_sparse = step_traits[step->kind].updates_by_position;
    for (int i = 0; i < step->n_whole_arrays; i++) {
        const struct slot *slot = &step->slots[step->whole_arrays[i]];
        uint64_t count = (uint64_t)slot->count;
        size_bytes += (is_sparse ? MIN(count, points) : count) * type_size(slot->type);
    }
    return size_bytes;
}
