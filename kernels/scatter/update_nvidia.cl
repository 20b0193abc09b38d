/* update.cl for a float sum in global memory, as one instruction. That instruction flushes a
 * subnormal f32 to zero, so tiny values take the portable way.
 *
 * Requires VALUE, and global_update() from update.cl. */
#ifndef SCATTER_UPDATE_NVIDIA_CL
#define SCATTER_UPDATE_NVIDIA_CL

#include "generated.h"

#ifndef VALUE
#error "define VALUE first"
#endif

INLINE void native_update(volatile global VALUE *element, VALUE value)
{
    if (sizeof(VALUE) == 8)
        __asm__ volatile("red.global.add.f64 [%0], %1;" ::"l"((ulong)element), "d"((double)value)
                         : "memory");
    else if (fabs(value) < 0x1p-100f)
        global_update(element, value);
    else
        __asm__ volatile("red.global.add.f32 [%0], %1;" ::"l"((ulong)element), "f"((float)value)
                         : "memory");
}

#endif
