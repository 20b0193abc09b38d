/* Sizes that follow from where windows lie. */
#pragma once

#include <stdint.h>

#include "kernels/conv/windows.h"

static inline int64_t windows_taps(const struct windows *windows)
{
    int64_t taps = 1;
    for (int i = 0; i < windows->rank; i++)
        taps *= windows->axes[i].taps;
    return taps;
}

/* The distance from a window's first tap to its last. */
static inline int64_t window_axis_reach(const struct window_axis *axis)
{
    return (axis->taps - 1) * axis->dilation;
}

/* The places from the first tap of the first window to the last of the last. */
static inline int64_t window_axis_span(const struct window_axis *axis)
{
    return (axis->count - 1) * axis->stride + window_axis_reach(axis) + 1;
}
