/* The bits of an f16, to and from float. These built-ins need no half arithmetic. */

INLINE T TYPED(from_f16)(VEC(ushort) bits)
{
    return VEC(vload_half)(0, (const half *)&bits);
}

INLINE VEC(ushort) TYPED(to_f16)(T value)
{
    VEC(ushort) bits;
    PASTE(VEC(vstore_half), _rte)(value, 0, (half *)&bits);
    return bits;
}
