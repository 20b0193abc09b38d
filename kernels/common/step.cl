/* What "generated.h" gives the program of every step (codegen/generator.c and arguments.c), and the
 * macros that read it. "generated.h" includes this file.
 *
 *   RANK, ROW_RANK      the axes of the step's iteration space, and how many of them, from the
 *                       first, number its rows
 *   LONG_INDICES        whether index_t has 64 bits
 *   SERIAL              whether a work-group is one item, as on a CPU
 *   ALIGNED_VECTORS     whether a vector in memory must start at a multiple of its size
 *   PTX_CAPABILITY      the compute capability that inline PTX may assume, such as 90; 0 for none
 *   INT64_ATOMICS       whether the device has 64-bit atomics
 *   DETECTS_RACES       whether the device is Oclgrind's race detector
 *   step_t              the step's arrays, sizes and scalars, which functions take as `s`
 *   STEP_PARAMS(args)   the parameters of a kernel that carry them, with names that begin `args`
 *   BIND_STEP(s, args)  declares `const step_t *s` from those parameters */
#ifndef COMMON_STEP_CL
#define COMMON_STEP_CL

#include "common/preamble.cl"

#if !defined(RANK) || !defined(ROW_RANK) || !defined(STEP_PARAMS) || !defined(BIND_STEP)
#error "define RANK, ROW_RANK, STEP_PARAMS and BIND_STEP first"
#endif
#if !defined(ALIGNED_VECTORS) || !defined(PTX_CAPABILITY) || !defined(DETECTS_RACES)
#error "define ALIGNED_VECTORS, PTX_CAPABILITY and DETECTS_RACES first"
#endif

/* The length of an axis of the step `s`, and one of the strides that it was given as arguments. */
#define DIM(s, axis) ((index_t)(s)->sizes->dim[axis].value)
#define STRIDE(s, number) ((index_t)(s)->sizes->stride[number])

/* Reports a failed check. The host gets the lowest-numbered check, at its lowest position. */
#if INT64_ATOMICS
#define CHECK(s, failed, check, position) \
    if (failed)                           \
    atom_min((s)->status, (check) | (ulong)(position))
#else
/* Here `status` is the list of positions that common/checks.cl describes. */
#define CHECK(s, failed, check, position)                    \
    if (failed)                                              \
    atomic_min((global uint *)(s)->status + ((check) >> 48), \
               (uint)min((ulong)(position), UINT_MAX - 1UL))
#endif

#endif
