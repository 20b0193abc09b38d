/* Gathers a vector of the elements at `places`, which are constants, in an array of vectors.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. */
#include "common/preamble.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif

INLINE T TYPED(shuffled)(const T *vectors, const int places[WIDTH])
{
    T value;
    FOR_EACH (lane, WIDTH) {
        const T vector = vectors[places[lane] / WIDTH];
        LANE(ELEMENT, value, lane) = ((const ELEMENT *)&vector)[places[lane] % WIDTH];
    }
    return value;
}

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
