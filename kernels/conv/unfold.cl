/* The left operand of a convolution, read from the input where it lies. Its rows are windows, and k
 * runs through the taps, and within each through a group's channels. An element's place is the sum
 * of a part for its row and a part for its k, so a kernel can work out each part once.
 *
 * matmul/common.cl includes this file. Requires from "generated.h":
 *   WINDOW_RANK   the axes that windows slide along
 *   INPUT(s)      the input's first element
 *   scalar_input(s, at), vector_input(s, at)
 *                 the input's element of that number, or the vector from it, as operands */
#ifndef CONV_UNFOLD_CL
#define CONV_UNFOLD_CL

#include "generated.h"

#define WINDOWS(s) ((s)->sizes->windows)

/* The parts may be negative or wrap. Their sum is in range unless it is in the padding. */
struct input_place {
    uindex_t element, along[WINDOW_RANK];
};

/* The first tap of window `m`, at the first channel of the batch's group. */
INLINE struct input_place window_start(const step_t *s, point batch, index_t m)
{
    struct input_place place = {RANK > 3 ? batch.at[0] * (index_t)WINDOWS(s).channels.value : 0};
#pragma unroll
    for (int i = WINDOW_RANK - 1; i >= 0; i--) {
        const uindex_t window = divide(&m, WINDOWS(s).axes[i].count);
        place.along[i] =
            window * (uindex_t)WINDOWS(s).axes[i].stride - (uindex_t)WINDOWS(s).axes[i].before;
        place.element += place.along[i] * (uindex_t)WINDOWS(s).axes[i].pitch;
    }
    place.element += m * (uindex_t)WINDOWS(s).image_pitch;
    return place;
}

/* How far `k` is from the start of any window. */
INLINE struct input_place tap_offset(const step_t *s, index_t k)
{
    struct input_place place = {divide(&k, WINDOWS(s).channels)};
#pragma unroll
    for (int i = WINDOW_RANK - 1; i >= 0; i--) {
        const uindex_t tap = i > 0 ? divide(&k, WINDOWS(s).axes[i].taps) : k;
        place.along[i] = tap * (uindex_t)WINDOWS(s).axes[i].dilation;
        place.element += place.along[i] * (uindex_t)WINDOWS(s).axes[i].pitch;
    }
    return place;
}

INLINE bool tap_is_inside(const step_t *s, struct input_place start, struct input_place offset)
{
    bool is_inside = true;
#pragma unroll
    for (int i = 0; i < WINDOW_RANK; i++)
        is_inside &= start.along[i] + offset.along[i] < (uindex_t)WINDOWS(s).axes[i].size;
    return is_inside;
}

INLINE operand_t scalar_tap(const step_t *s, struct input_place start, struct input_place offset)
{
    return tap_is_inside(s, start, offset) ? scalar_input(s, start.element + offset.element) : 0;
}

INLINE operands_t vector_tap(const step_t *s, struct input_place start, struct input_place offset)
{
    operands_t values = 0;
    if (tap_is_inside(s, start, offset))
        values = vector_input(s, start.element + offset.element);
    return values;
}

/* It is anywhere for a tap in the padding. */
INLINE global const void *tap_address(const step_t *s, struct input_place start,
                                      struct input_place offset)
{
    return INPUT(s) + (start.element + offset.element);
}

INLINE operand_t scalar_left(const step_t *s, point p)
{
    return scalar_tap(s, window_start(s, p, p.at[M_AXIS]), tap_offset(s, p.at[K_AXIS]));
}

INLINE operands_t vector_left(const step_t *s, point p)
{
    return vector_tap(s, window_start(s, p, p.at[M_AXIS]), tap_offset(s, p.at[K_AXIS]));
}

#endif
