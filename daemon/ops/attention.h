/* How the devices read a STEP_ATTENTION. */
#pragma once

#include "ops/step.h"

static inline int attention_slot(const struct step *step, enum attention_array array)
{
    if (array == ATTENTION_RESULT)
        return step->whole_arrays[step->n_whole_arrays - 1];
    return step->whole_arrays[array == ATTENTION_BIAS ? array - 1 : array];
}

static inline int64_t attention_batches(const struct attention_shape *shape)
{
    return shape->batches[0] * shape->batches[1] * shape->batches[2];
}
