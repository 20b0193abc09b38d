/* A funnel shift: the 16 bytes of `words` that begin `bytes` in, where `bytes` is below 16. */
#ifndef COMMON_SHIFT_WORDS_CL
#define COMMON_SHIFT_WORDS_CL

#include "common/preamble.cl"

INLINE uint4 shift_words(uint8 words, uint bytes)
{
    words = bytes & 8 ? words.s23456777 : words;
    words = bytes & 4 ? words.s12345677 : words;
    return convert_uint4(upsample(words.s1234, words.s0123) >> bytes % 4 * 8);
}

#endif
