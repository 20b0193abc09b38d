/* What a routine is given at one point of a text step, and what it gives back.
 *
 * A routine is `INLINE void NAME(struct text_point *p)`. It sets `results`, or writes to `out`;
 * then the first result is the length that it wrote. All its lanes end with the same results. It
 * must be safe for any bytes and numbers, since it also runs on those under a null. */
#ifndef TEXT_POINT_H
#define TEXT_POINT_H

#include "kernels/text/settings.h"
#include "kernels/text/str.h"

struct text_point {
    struct lanes lanes;
    struct str texts[TEXT_OPERANDS]; /* empty where absent */
    long numbers[TEXT_OPERANDS];     /* 0 where absent */
    GLOBAL const int *table;
    int mode;
    struct sink out;
    long results[TEXT_OPERANDS];
};

struct text_arrays {
    struct text_shape shape;
    GLOBAL const uchar *inputs[TEXT_INPUTS]; /* each at its first element */
    GLOBAL uchar *outputs[TEXT_OPERANDS];
};

INLINE long input_long(const struct text_arrays *arrays, int input, long index)
{
    return ((GLOBAL const long *)arrays->inputs[input])[index];
}

INLINE struct str operand_text(const struct text_arrays *arrays, int operand, long point)
{
    const long n_entries = arrays->shape.counts[TEXT_IN_OFFSETS + operand] - 1;
    const long n_codes = arrays->shape.counts[TEXT_IN_CODES + operand];
    const long n_bytes = arrays->shape.counts[TEXT_IN_BYTES + operand];
    GLOBAL const int *codes = (GLOBAL const int *)arrays->inputs[TEXT_IN_CODES + operand];
    const long entry = n_codes ? codes[n_codes == 1 ? 0 : point] : n_entries == 1 ? 0 : point;
    if (entry < 0 || entry >= n_entries || n_bytes == 0)
        return (struct str){arrays->outputs[0], 0, 0};
    const long start = input_long(arrays, TEXT_IN_OFFSETS + operand, entry);
    const long end = input_long(arrays, TEXT_IN_OFFSETS + operand, entry + 1);
    return (struct str){arrays->inputs[TEXT_IN_BYTES + operand] + start, (int)(end - start),
                        n_bytes - start < INT_MAX ? (int)(n_bytes - start) : INT_MAX};
}

INLINE void point_load(struct text_point *p, const struct text_arrays *arrays, long point)
{
    ALWAYS_UNROLLED
    for (int operand = 0; operand < TEXT_OPERANDS; operand++) {
        const long n_numbers = arrays->shape.counts[TEXT_IN_NUMBERS + operand];
        p->texts[operand] = operand_text(arrays, operand, point);
        p->numbers[operand] =
            n_numbers ? input_long(arrays, TEXT_IN_NUMBERS + operand, n_numbers == 1 ? 0 : point)
                      : 0;
        p->results[operand] = 0;
    }
    p->table = (GLOBAL const int *)arrays->inputs[TEXT_IN_TABLE];
    p->mode = arrays->shape.mode;
    p->out.length = 0;
    p->out.bytes = arrays->shape.counts[TEXT_IN_PLACES]
                       ? arrays->outputs[0] + input_long(arrays, TEXT_IN_PLACES, point)
                       : 0;
}

INLINE void point_store(const struct text_point *p, const struct text_arrays *arrays, long point)
{
    if (p->lanes.lane > 0 || p->out.bytes)
        return;
    ALWAYS_UNROLLED
    for (int output = 0; output < TEXT_OPERANDS; output++) {
        const int size_bytes = arrays->shape.output_bytes[output];
        const long result = p->results[output] + (output == 0 ? p->out.length : 0);
        if (size_bytes == 1)
            arrays->outputs[output][point] = (uchar)result;
        else if (size_bytes == 4)
            ((GLOBAL uint *)arrays->outputs[output])[point] = (uint)result;
        else if (size_bytes == 8)
            ((GLOBAL long *)arrays->outputs[output])[point] = result;
    }
}

#endif
