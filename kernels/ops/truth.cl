/* Makes each byte of a word 1, unless it is 0. */
INLINE T TYPED(truths)(T bytes)
{
    return (((bytes & 0x7f7f7f7fU) + 0x7f7f7f7fU) | bytes) >> 7 & 0x01010101U;
}
