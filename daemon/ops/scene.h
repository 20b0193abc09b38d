/* Where a rasterize or render step keeps its arrays: the inputs that are present come first among
 * its whole arrays, in the order of kernels/render/layout.h, and then its outputs. */
#pragma once

#include "kernels/render/layout.h"
#include "ops/step.h"

enum {
    SCENE_MAX_SIDE = 16384,   /* in samples */
    SCENE_MAX_ROWS = 1 << 30, /* vertices or triangles */
    NO_SLOT = -1,
};

/* NO_SLOT for an input that is absent or empty. */
static inline int step_scene_input(const struct step *step, int input)
{
    unsigned present = (unsigned)step->params.scene.present;
    if (!(present >> input & 1))
        return NO_SLOT;
    int slot = step->whole_arrays[__builtin_popcount(present & ((1U << input) - 1))];
    return step->slots[slot].count > 0 ? slot : NO_SLOT;
}

static inline int step_scene_output(const struct step *step, int output)
{
    return step->whole_arrays[__builtin_popcount((unsigned)step->params.scene.present) + output];
}
