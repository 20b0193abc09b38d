/* One byte of a word in one instruction, where a shift and a mask would take two. */
#ifndef ORDER_BYTE_NVIDIA_CL
#define ORDER_BYTE_NVIDIA_CL

#include "common/preamble.cl"

INLINE uint byte_of(uint word, int byte)
{
    uint value;
    __asm__("prmt.b32 %0, %1, 0, %2;" : "=r"(value) : "r"(word), "r"(0x4440 + byte));
    return value;
}

INLINE uint byte_of_long(ulong words, int byte)
{
    uint value;
    __asm__("prmt.b32 %0, %1, %2, %3;"
            : "=r"(value)
            : "r"((uint)words), "r"((uint)(words >> 32)), "r"(byte));
    return value & 0xff;
}

#endif
