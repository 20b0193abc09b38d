/* The one of a pair of random values that belongs to a position. */
INLINE T TYPED(pick)(PASTE(T, 2) pair, ulong position)
{
    return position & 1 ? pair.y : pair.x;
}
