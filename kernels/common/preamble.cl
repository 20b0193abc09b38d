/* Opens every program: the extensions, the index type, and the macros that all kernels use.
 *
 * Requires LONG_INDICES, whether an index has 64 bits, and SERIAL, whether a work-group is one
 * item, as on a CPU. */
#ifndef COMMON_PREAMBLE_CL
#define COMMON_PREAMBLE_CL

#if !defined(LONG_INDICES) || !defined(SERIAL)
#error "define LONG_INDICES and SERIAL first"
#endif

#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

#if LONG_INDICES
#define INDEX long
#define INDEX_MAX LONG_MAX
#else
#define INDEX int
#define INDEX_MAX INT_MAX
#endif

#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)

/* OpenCL C has no templates, so a template here is a file that is included once for each type or
 * width. Its includer defines its parameters, T or WIDTH for example, and its last lines undefine
 * them. These macros make names from the parameters:
 *
 *                    T float4, WIDTH 4    T float, WIDTH 1
 *     TYPED(sum)     float4_sum           float_sum
 *     SIZED(sum)     vector_sum           scalar_sum
 *     VEC(int)       int4                 int
 *     HALF_VEC(int)  int2                 (an error) */
#define TYPED(name) PASTE(T, _##name)
#define VEC(name) PASTE(name, PASTE(SUFFIX_OF_WIDTH_, WIDTH))
#define HALF_VEC(name) PASTE(name, PASTE(SUFFIX_OF_HALF_, WIDTH))
#define SIZED(name) PASTE(PASTE(PREFIX_OF_WIDTH_, WIDTH), _##name)

#define SUFFIX_OF_WIDTH_1
#define SUFFIX_OF_WIDTH_2 2
#define SUFFIX_OF_WIDTH_4 4
#define SUFFIX_OF_WIDTH_8 8
#define SUFFIX_OF_WIDTH_16 16
#define SUFFIX_OF_HALF_2
#define SUFFIX_OF_HALF_4 2
#define SUFFIX_OF_HALF_8 4
#define SUFFIX_OF_HALF_16 8
#define PREFIX_OF_WIDTH_1 scalar
#define PREFIX_OF_WIDTH_2 vector
#define PREFIX_OF_WIDTH_4 vector
#define PREFIX_OF_WIDTH_8 vector
#define PREFIX_OF_WIDTH_16 vector

/* Counts of points, and distances between elements. */
typedef INDEX index_t;
typedef PASTE(u, INDEX) uindex_t;

#define INLINE static inline __attribute__((always_inline))
/* Begins a kernel whose work-groups have this many items. */
#define KERNEL(items) kernel __attribute__((reqd_work_group_size(items, 1, 1))) void

/* ITEM is this work-item's number in its work-group. UNROLLED precedes a loop over an array that
 * should stay in a GPU's registers, which needs every index to be a constant. A CPU keeps the loop,
 * since its cache serves as well and short code compiles sooner. */
#if SERIAL
#define UNROLLED
#define ITEM 0
#define BARRIER()
#else
#define UNROLLED _Pragma("unroll")
#define ITEM ((int)get_local_id(0))
#ifdef POCL_DEVICE_ADDRESS_BITS
/* Where a branch comes straight after a barrier, PoCL 3.1 may send every item the same way. An
 * empty statement that the compiler must keep separates the two. */
#define BARRIER()                     \
    do {                              \
        barrier(CLK_LOCAL_MEM_FENCE); \
        __asm__ volatile("");         \
    } while (0)
#else
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#endif
#endif

#define FOR_EACH(i, count) \
    UNROLLED               \
    for (int i = 0; i < (count); i++)

/* One lane of a vector variable, to read or assign. Unlike .s0, it takes a computed index. */
#define LANE(element, vector, lane) ((element *)&(vector))[lane]

/* The numbers of the lanes, for a vector literal. */
#define COUNT_TO_2 0, 1
#define COUNT_TO_4 COUNT_TO_2, 2, 3
#define COUNT_TO_8 COUNT_TO_4, 4, 5, 6, 7
#define COUNT_TO_16 COUNT_TO_8, 8, 9, 10, 11, 12, 13, 14, 15

#endif
