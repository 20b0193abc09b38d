/* Adds to an f64 that other items may be updating too, in one instruction. */
#ifndef AGGREGATE_ADD_DOUBLE_NVIDIA_CL
#define AGGREGATE_ADD_DOUBLE_NVIDIA_CL

#include "common/preamble.cl"

INLINE void global_add_double(global double *element, double value)
{
    __asm__ volatile("red.global.add.f64 [%0], %1;" ::"l"((ulong)element), "d"(value) : "memory");
}

INLINE void local_add_double(local double *element, double value)
{
    __asm__ volatile("red.shared.add.f64 [%0], %1;" ::"r"((uint)(size_t)element), "d"(value)
                     : "memory");
}

#endif
