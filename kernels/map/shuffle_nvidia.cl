/* map/shuffle.cl for bytes, in three instructions for each word. The compiler's own way is to
 * unpack them all, which takes four times as many.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. */
#include "common/preamble.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif

INLINE uint TYPED(word_with)(const T *vectors, int place)
{
    const T vector = vectors[place / WIDTH];
    return ((const uint *)&vector)[place % WIDTH / 4];
}

/* The two bytes at `places`, in the lower half. */
INLINE uint TYPED(byte_pair)(const T *vectors, const int *places)
{
    uint pair;
    __asm__("prmt.b32 %0, %1, %2, %3;"
            : "=r"(pair)
            : "r"(TYPED(word_with)(vectors, places[0])), "r"(TYPED(word_with)(vectors, places[1])),
              "r"(places[0] % 4 | (4 + places[1] % 4) << 4));
    return pair;
}

INLINE T TYPED(shuffled)(const T *vectors, const int places[WIDTH])
{
    T value;
    FOR_EACH (lane, WIDTH / 4) {
        uint word;
        __asm__("prmt.b32 %0, %1, %2, 0x5410;"
                : "=r"(word)
                : "r"(TYPED(byte_pair)(vectors, places + 4 * lane)),
                  "r"(TYPED(byte_pair)(vectors, places + 4 * lane + 2)));
        LANE(uint, value, lane) = word;
    }
    return value;
}

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
