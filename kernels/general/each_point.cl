/* What the interpreter's routines are written with: DISPATCHER begins the function that holds them
 * all, and EACH_POINT loops over the words of a register. Local memory bounds the speed of such a
 * loop, so unrolling it would only make the program slower to build. Requires POINTS. */
#ifndef GENERAL_EACH_POINT_CL
#define GENERAL_EACH_POINT_CL

#include "common/preamble.cl"

#ifndef POINTS
#error "define POINTS first"
#endif

/* Inlined, it takes a third longer to build on NVIDIA's cards, and PoCL compiles several copies. */
#define DISPATCHER static __attribute__((noinline))

#ifdef POCL_DEVICE_ADDRESS_BITS
/* PoCL spends long on each loop. */
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable) interleave(disable)")
#else
#define ROLLED _Pragma("unroll 1")
#endif

#define EACH_POINT(k) ROLLED for (int k = 0; k < POINTS; k++)

/* These enclose code that makes `result` from `a` and `b`, at each point of run_routine's
 * registers. */
#define BEGIN_POINT                                \
    EACH_POINT (k) {                               \
        const ulong a = firsts[k], b = seconds[k]; \
        ulong result = 0;
#define END_POINT        \
    results[k] = result; \
    }

#endif
