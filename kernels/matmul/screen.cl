/* The epilogue of STEP_SCREEN for every kernel of the product, in place of a generated one. It
 * raises a chunk's maximum by an atomic operation. The maxima start with all bits set, which is a
 * NaN that any number replaces.
 *
 * Requires from "generated.h":
 *   SCREEN_ADDS           whether a column's term is added to its sums, rather than a factor
 *   TERMS(s), MAXIMA(s)   the step's whole arrays */
#ifndef MATMUL_SCREEN_CL
#define MATMUL_SCREEN_CL

#include "generated.h"
#include "matmul/screen.h"

#if !defined(SCREEN_ADDS) || !defined(TERMS) || !defined(MAXIMA)
#error "define SCREEN_ADDS, TERMS and MAXIMA first"
#endif

INLINE float screen_score(float sum, float term)
{
    return SCREEN_ADDS ? sum + term : sum * term;
}

INLINE global float *maximum_at(const step_t *s, index_t m, index_t n)
{
    const long chunks = (DIM(s, N_AXIS) + SCREEN_CHUNK - 1) / SCREEN_CHUNK;
    return MAXIMA(s) + m * chunks + (uindex_t)n / SCREEN_CHUNK;
}

/* Floats above 0 are ordered as their bits are with a sign, and those below 0 the other way as
 * their bits are without one. */
INLINE void maximum_raise(const step_t *s, point p, float score)
{
    global float *maximum = maximum_at(s, p.at[M_AXIS], p.at[N_AXIS]);
    if (score != score)
        return;
    if (as_int(score) >= 0)
        atomic_max((global int *)maximum, as_int(score));
    else
        atomic_min((global uint *)maximum, as_uint(score));
}

INLINE void scalar_result(const step_t *s, point p, float sum)
{
    maximum_raise(s, p, screen_score(sum, TERMS(s)[p.at[N_AXIS]]));
}

INLINE void vector_result(const step_t *s, point p, sums_t sums)
{
    float highest = NAN;
    FOR_EACH (lane, SUM_WIDTH)
        highest =
            fmax(highest, screen_score(LANE(float, sums, lane), TERMS(s)[p.at[N_AXIS] + lane]));
    maximum_raise(s, p, highest);
}

#endif
