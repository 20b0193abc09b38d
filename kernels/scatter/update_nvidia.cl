/* scatter/update.cl for a float sum in global memory, which the cache does in one step. It takes an
 * f32 that is subnormal for zero, so those go the portable way. */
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
