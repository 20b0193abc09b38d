/* Where a rasterize or render step keeps its scene: the settings in its params, and the inputs that
 * are present in its first dense slots. kernels/render/layout.h describes both. */
#pragma once

#include <string.h>

#include "kernels/render/layout.h"
#include "ops/step.h"

enum {
    SCENE_MAX_SIDE = 16384,   /* in samples */
    SCENE_MAX_ROWS = 1 << 30, /* vertices or triangles */
    NO_SLOT = -1,
};

_Static_assert(sizeof(struct scene_settings) <= sizeof(int64_t[STEP_MAX_PARAMS]),
               "the settings fit a step's params");

static inline struct scene_settings step_scene_settings(const struct step *step)
{
    struct scene_settings settings;
    memcpy(&settings, step->params, sizeof(settings));
    return settings;
}

/* NO_SLOT for an input that is absent or empty. */
static inline int step_scene_input(const struct step *step, int input)
{
    unsigned present = (unsigned)step_scene_settings(step).present;
    if (!(present >> input & 1))
        return NO_SLOT;
    int slot = step->dense[__builtin_popcount(present & ((1U << input) - 1))];
    return step->slots[slot].count > 0 ? slot : NO_SLOT;
}

static inline int step_scene_output(const struct step *step, int output)
{
    return step->dense[__builtin_popcount((unsigned)step_scene_settings(step).present) + output];
}
