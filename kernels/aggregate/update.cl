/* Defines global_update_n(element, value) and local_update_n(element, value) for each output n.
 * They reduce a value into an element that other items may be updating too.
 *
 * Requires from "generated.h" for each output, besides what aggregate.cl lists:
 *   UPDATE_n   the name of one of the UPDATE_BY macros below
 *   ATOMIC_n   the built-in that this macro calls, if any
 *   BITS_n     the unsigned integer as wide as VALUE_n */
#ifndef AGGREGATE_UPDATE_CL
#define AGGREGATE_UPDATE_CL

#include "common/add_halves.cl"
#include "common/peek.cl"
#include "generated.h"
#if PTX_CAPABILITY >= 60 && defined(cl_khr_fp64)
#include "aggregate/add_double_nvidia.cl"
#endif

#if !defined(UPDATE_0) || !defined(BITS_0)
#error "define UPDATE_n and BITS_n first"
#endif

#define AS_BITS(n, value) PASTE(as_, BITS_##n)(value)
#define AS_VALUE(n, bits) PASTE(as_, VALUE_##n)(bits)

/* For an integer sum, minimum or maximum, which ATOMIC_n does. */
#define UPDATE_BY_BUILTIN(n, space, element, value) ATOMIC_##n(element, value)

/* For a 64-bit integer sum on a device without atomics that wide. */
#define UPDATE_BY_HALVES(n, space, element, value) ADD_HALVES(space, element, value)

/* For an f64 sum on NVIDIA's cards. */
#define UPDATE_BY_ADD_DOUBLE(n, space, element, value) space##_add_double(element, value)

/* For any other reduction. ATOMIC_n is a compare-and-exchange. */
#define UPDATE_BY_EXCHANGE(n, space, element, value)                             \
    BITS_##n guess, found = PEEK((space BITS_##n *)element, ATOMIC_##n);         \
    do {                                                                         \
        guess = found;                                                           \
        const BITS_##n joined = AS_BITS(n, join_##n(AS_VALUE(n, guess), value)); \
        found = ATOMIC_##n((space BITS_##n *)element, guess, joined);            \
    } while (found != guess)

#define DEFINE_UPDATE(n, space)                                               \
    INLINE void space##_update_##n(space VALUE_##n *element, VALUE_##n value) \
    {                                                                         \
        UPDATE_##n(n, space, element, value);                                 \
    }

EACH_OUTPUT(DEFINE_UPDATE, global)
EACH_OUTPUT(DEFINE_UPDATE, local)

#endif
