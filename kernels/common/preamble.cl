/* The index type, and the macros that all programs use.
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

/* Names for use in a template, which follow its parameters. With T as float and WIDTH as 4,
 * TYPED(sum) is float_sum, VEC(int) is int4 and SIZED(sum) is vector_sum. With WIDTH as 1, VEC(int)
 * is int and SIZED(sum) is scalar_sum. */
#define TYPED(name) PASTE(T, _##name)
#define VEC(name) PASTE(name, PASTE(SUFFIX_OF_WIDTH_, WIDTH))
#define SIZED(name) PASTE(PASTE(PREFIX_OF_WIDTH_, WIDTH), _##name)

#define SUFFIX_OF_WIDTH_1
#define SUFFIX_OF_WIDTH_2 2
#define SUFFIX_OF_WIDTH_4 4
#define SUFFIX_OF_WIDTH_8 8
#define SUFFIX_OF_WIDTH_16 16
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
 * should stay in a GPU's registers, which needs every index to be a constant. A CPU keeps the loop:
 * it has its cache, and compiles short code sooner. */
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

/* The length of an axis of the step `s`, and one of the strides that it was given as arguments. */
#define DIM(s, axis) ((index_t)(s)->sizes->dim[axis].value)
#define STRIDE(s, number) ((index_t)(s)->sizes->stride[number])

/* Reports a failed check. The host gets the lowest-numbered check, at its lowest position. */
#define CHECK(s, failed, check, position) \
    if (failed)                           \
    atom_min((s)->status, (check) | (ulong)(position))

#endif
