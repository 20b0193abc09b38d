/* XXH64 with seed 0, cut down to an input of one unsigned integer.
 *
 * Template parameters: T, an unsigned integer. */
#include "common/preamble.cl"

#ifndef T
#error "define T first"
#endif

INLINE ulong TYPED(hash)(T bits)
{
    const ulong prime1 = 0x9e3779b185ebca87UL, prime2 = 0xc2b2ae3d27d4eb4fUL,
                prime3 = 0x165667b19e3779f9UL, prime4 = 0x85ebca77c2b2ae63UL,
                prime5 = 0x27d4eb2f165667c5UL;
    ulong hash = prime5 + sizeof(T);
    if (sizeof(T) == 8)
        hash = rotate(hash ^ rotate(bits * prime2, 31UL) * prime1, 27UL) * prime1 + prime4;
    else if (sizeof(T) == 4)
        hash = rotate(hash ^ bits * prime1, 23UL) * prime2 + prime3;
    else
        for (int byte = 0; byte < sizeof(T); byte++)
            hash = rotate(hash ^ (bits >> 8 * byte & 0xff) * prime5, 11UL) * prime1;
    hash = (hash ^ hash >> 33) * prime2;
    hash = (hash ^ hash >> 29) * prime3;
    return hash ^ hash >> 32;
}

#undef T
