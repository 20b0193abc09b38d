/* A key's code is an unsigned number that ascends in the order wanted. Kernels learn a key's type
 * from a struct key_format, so that one program serves many types.
 *
 * Requires from "generated.h" CODE, the type that holds a key's raw bits or its code: uint, or
 * ulong for keys of 8 bytes. */
#ifndef ORDER_KEYS_CL
#define ORDER_KEYS_CL

#include "generated.h"
#include "order/shape.h"

#ifndef CODE
#error "define CODE first"
#endif

typedef CODE code_t;

INLINE bool float_is_nan(code_t raw, struct key_format format)
{
    return (raw & (code_t)(format.sign_bit - 1)) > (code_t)format.infinity;
}

/* Negative values count down from just below zero's code. That leaves the low bits of round
 * numbers all zero, whatever their signs, so a sort can skip those. */
INLINE code_t float_code(code_t raw, struct key_format format)
{
    const code_t sign_bit = format.sign_bit, magnitude = raw & (sign_bit - 1);
    const code_t code = raw & sign_bit ? sign_bit - magnitude : sign_bit + magnitude;
    return float_is_nan(raw, format) ? (code_t)-1 : code;
}

INLINE code_t code_of(code_t raw, struct key_format format)
{
    return (format.infinity ? float_code(raw, format) : raw) ^ (code_t)format.flip;
}

/* Element `number` of an array whose elements have `size_bytes`: 1, 2 or those of a code. */
INLINE code_t key_get(global const void *keys, int size_bytes, index_t number)
{
    return size_bytes == 1   ? ((global const uchar *)keys)[number]
           : size_bytes == 2 ? ((global const ushort *)keys)[number]
                             : ((global const code_t *)keys)[number];
}

INLINE void key_put(global void *keys, int size_bytes, index_t number, code_t key)
{
    if (size_bytes == 1)
        ((global uchar *)keys)[number] = key;
    else if (size_bytes == 2)
        ((global ushort *)keys)[number] = key;
    else
        ((global code_t *)keys)[number] = key;
}

#endif
