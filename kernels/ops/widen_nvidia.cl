/* Widens a vector of bytes with one instruction for each, where the compiler takes up to three.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. */
#include "common/preamble.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif

INLINE VEC(int) TYPED(widen)(T bytes)
{
    /* Each digit of a selector picks a byte; 4 picks 0, and 8 more than a byte's picks its sign. */
    const bool is_signed = (ELEMENT)-1 < 0;
    VEC(int) widened;
    FOR_EACH (lane, WIDTH) {
        const uint selector = is_signed ? 0x8880 + lane % 4 * 0x1111 : 0x4440 + lane % 4;
        int one;
        __asm__("prmt.b32 %0, %1, 0, %2;"
                : "=r"(one)
                : "r"(((uint *)&bytes)[lane / 4]), "r"(selector));
        LANE(int, widened, lane) = one;
    }
    return widened;
}

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
