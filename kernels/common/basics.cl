/* What every generated program starts with.
 *
 * The generator defines RANK and ROW_RANK, as in the step, and from the tuning LONG_INDICES,
 * ALIGNED_VECTORS and SERIAL (a work-group is one item). A kernel's parameters start with
 * STEP_PARAMS and its body with BIND_STEP, which declares the `s` that generated functions take. */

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
#define VEC(name) PASTE(name, WIDTH_SUFFIX)
#define TYPED(name) PASTE(T, _##name)

typedef INDEX index_t;
typedef PASTE(u, INDEX) uindex_t;

#define INLINE static inline __attribute__((always_inline))
#define KERNEL(items) kernel __attribute__((reqd_work_group_size(items, 1, 1))) void

/* A GPU keeps an array in registers only if every index is a constant. A CPU has its cache, and
 * compiles short code sooner. */
#if SERIAL
#define UNROLLED
#define ITEM 0
#define BARRIER()
#else
#define UNROLLED _Pragma("unroll")
#define ITEM ((int)get_local_id(0))
#ifdef POCL_DEVICE_ADDRESS_BITS
/* Where a branch comes straight after a barrier, PoCL 3.1 may send every item the same way. An
 * empty statement that the compiler must keep parts the two. */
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

#define EACH_LANE(width) \
    UNROLLED             \
    for (int lane = 0; lane < (width); lane++)
#define LANE(element, vector) ((element *)&(vector))[lane]

#define COUNT_TO_2 0, 1
#define COUNT_TO_4 COUNT_TO_2, 2, 3
#define COUNT_TO_8 COUNT_TO_4, 4, 5, 6, 7
#define COUNT_TO_16 COUNT_TO_8, 8, 9, 10, 11, 12, 13, 14, 15

#define DIM(axis) ((index_t)s->sizes->dim[axis].value)
#define STRIDE(number) ((index_t)s->sizes->stride[number])
#define CHECK(failed, check, position) \
    if (failed)                        \
    atom_min(s->status, (check) | (ulong)(position))
