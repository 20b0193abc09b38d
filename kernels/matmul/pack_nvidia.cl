/* Kernels that write out, in aligned lines, an operand that TMA cannot read where it lies.
 *
 * A work-group takes PACK_LINES lines by PACK_VECTORS vectors, and each warp 8 by 4 of those. So a
 * warp's reads fill whole sectors whichever way the operand lies.
 *
 * Requires operands in vectors of 16 bytes. */
#ifndef MATMUL_PACK_NVIDIA_CL
#define MATMUL_PACK_NVIDIA_CL

#include "matmul/common.cl"
#include "matmul/shape.h"

INLINE void pack(const step_t *s, int side, global operand_t *array, struct tma_operand layout)
{
    const index_t lines = DIM(s, ALONG_K(side) ? M_AXIS + side : K_AXIS);
    const index_t length = DIM(s, ALONG_K(side) ? K_AXIS : M_AXIS + side);
    const uint across = (length - 1) / (PACK_VECTORS * OPERAND_WIDTH) + 1,
               down = (lines - 1) / PACK_LINES + 1;
    const uint group = get_group_id(0), item = ITEM, batch_number = group / across / down;
    const index_t line = group / across % down * PACK_LINES + item / 4 % PACK_LINES;
    const index_t first =
        (group % across * PACK_VECTORS + item / 4 / PACK_LINES * 4 + item % 4) * OPERAND_WIDTH;
    if (line >= lines || first >= length)
        return;

    const point batch = unravel(s, ORIGIN, batch_number, 0, M_AXIS, -1);
    operands_t values;
    FOR_EACH (lane, OPERAND_WIDTH) {
        const index_t along = min(first + lane, length - 1);
        LANE(operand_t, values, lane) = ALONG_K(side) ? operand_at(s, side, batch, line, along)
                                                      : operand_at(s, side, batch, along, line);
    }
    array += batch_number * layout.batch_stride + line * layout.line_stride + first;
    *(global uint4 *)array = as_uint4(values);
}

KERNEL(PACK_LINES *PACK_VECTORS)
matmul_pack_left(STEP_PARAMS(args), global operand_t *restrict array, struct tma_operand layout)
{
    BIND_STEP(s, args);
    pack(s, LEFT, array, layout);
}

KERNEL(PACK_LINES *PACK_VECTORS)
matmul_pack_right(STEP_PARAMS(args), global operand_t *restrict array, struct tma_operand layout)
{
    BIND_STEP(s, args);
    pack(s, RIGHT, array, layout);
}

#endif
