/* How sums leave the registers of matmul/warpgroups_nvidia.cl. A warp stages its 16 rows in an
 * epilogue tile in local memory, and stores them from there a little at a time, while the tensor
 * cores work on its next tile. That hides the stores and the expressions fused after the product,
 * and lets a work-item store whole vectors, though its registers have the sums in pairs.
 *
 * An epilogue tile holds the product's own type, to which the sums would be rounded first in any
 * case, or f32 if they are only a part. A wide tile of the result takes several epilogue tiles in
 * succession, and only the stores of the last are hidden.
 *
 * Requires from "generated.h" PTX_TYPE: the operands' type as PTX spells it, in a string. */
#ifndef MATMUL_EPILOGUE_NVIDIA_CL
#define MATMUL_EPILOGUE_NVIDIA_CL

#include "matmul/common.cl"
#include "matmul/hopper_nvidia.cl"

#ifndef PTX_TYPE
#error "define PTX_TYPE first"
#endif

#if OPERAND_WIDTH == 8 && !IN_PARTS
typedef ushort staged_t;

INLINE void staged_write_pair(local staged_t *to, float first, float second)
{
    uint pair;
    __asm__("cvt.rn." PTX_TYPE "x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
    *(local uint *)to = pair;
}

INLINE float staged_sum(staged_t staged)
{
    float sum;
    __asm__(SM_90A "cvt.f32." PTX_TYPE " %0, %1;" : "=f"(sum) : "h"(staged));
    return sum;
}

INLINE sums_t staged_vector(local const staged_t *from)
{
    uint x, y, z, w; /* left to itself the compiler reads these in two pieces */
    __asm__ volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                     : LOCAL_ADDRESS(from)
                     : "memory");
    const ushort8 staged = as_ushort8((uint4)(x, y, z, w));
    sums_t sums;
    FOR_EACH (lane, SUM_WIDTH)
        LANE(float, sums, lane) = staged_sum(LANE(ushort, staged, lane));
    return sums;
}
#else
typedef float staged_t;

INLINE void staged_write_pair(local staged_t *to, float first, float second)
{
    *(local float2 *)to = (float2)(first, second);
}

INLINE float staged_sum(staged_t staged)
{
    return staged;
}

INLINE sums_t staged_vector(local const staged_t *from)
{
    return *(local const sums_t *)from;
}
#endif

/* Rows of 256 bytes would leave room for another stage of the pipeline, but that gains less. */
#define EPILOGUE_ROW_BYTES 512
#define EPILOGUE_MOST_N (EPILOGUE_ROW_BYTES / (int)sizeof(staged_t))
#define EPILOGUE_N \
    (TILE_N < EPILOGUE_MOST_N ? TILE_N : TILE_N % EPILOGUE_MOST_N ? 64 : EPILOGUE_MOST_N)
#define EPILOGUE_SIZE (16 * EPILOGUE_N)
#define WARP_STORE_SIZE (32 * SUM_WIDTH) /* the sums that a warp stores at a time */

typedef struct {
    local staged_t *staged;
    struct output_tile tile; /* moved to start at this epilogue tile's first row and column */
    uint stored;             /* of its EPILOGUE_SIZE sums */
} epilogue_t;

/* The 8 rows that a warp writes at once are swizzled into different banks. */
INLINE local staged_t *epilogue_at(const epilogue_t *epilogue, uint row, uint column)
{
    return epilogue->staged + (row * EPILOGUE_N + (column ^ row % 8 * 8));
}

/* Stores the next WARP_STORE_SIZE sums. Neighbouring work-items take neighbouring vectors, or
 * single elements if the result cannot be stored in vectors. */
INLINE void epilogue_store_next(const step_t *s, epilogue_t *epilogue)
{
    const uint lane = (uint)ITEM % 32;
    if (RESULT_IN_VECTORS || IN_PARTS) {
        const uint at = epilogue->stored + lane * SUM_WIDTH, m = at / EPILOGUE_N,
                   n = at % EPILOGUE_N;
        tile_store(s, &epilogue->tile, m, n, staged_vector(epilogue_at(epilogue, m, n)));
    } else {
        FOR_EACH (i, SUM_WIDTH) {
            const uint at = epilogue->stored + 32 * i + lane, m = at / EPILOGUE_N;
            const uint n = at % EPILOGUE_N;
            tile_store_one(s, &epilogue->tile, m, n, staged_sum(*epilogue_at(epilogue, m, n)));
        }
    }
    epilogue->stored += WARP_STORE_SIZE;
}

INLINE void epilogue_store_rest(const step_t *s, epilogue_t *epilogue)
{
#pragma unroll 1
    while (epilogue->stored < EPILOGUE_SIZE)
        epilogue_store_next(s, epilogue);
}

/* Stages the EPILOGUE_N columns of sums that start at `column`. Registers cannot be indexed by a
 * variable, so the loop goes over all columns and tests each. */
INLINE void epilogue_fill(epilogue_t *epilogue, const struct output_tile *tile, uint warp,
                          int column, const float *sums)
{
    const uint row = (uint)ITEM % 32 / 4, first = (uint)ITEM % 4 * 2;
    SYNC_WARP();
    UNROLLED
    for (int n = 0; n < TILE_N; n += 8) {
        if (n / EPILOGUE_N * EPILOGUE_N == column) {
            local staged_t *to =
                epilogue_at(epilogue, row, first + n % 64) + n % EPILOGUE_N / 64 * 64;
            staged_write_pair(to, sums[n / 2], sums[n / 2 + 1]);
            staged_write_pair(to + 8 * EPILOGUE_N, sums[n / 2 + 2], sums[n / 2 + 3]);
        }
    }
    SYNC_WARP();
    *epilogue = (epilogue_t){epilogue->staged, *tile};
    epilogue->tile.m += 16 * warp;
    epilogue->tile.n += column;
}

INLINE epilogue_t epilogue_start(local staged_t *staged)
{
    return (epilogue_t){staged, .stored = EPILOGUE_SIZE};
}

INLINE void epilogue_prepare(const step_t *s, epilogue_t *epilogue, const struct output_tile *tile)
{
}

INLINE void epilogue_advance(const step_t *s, epilogue_t *epilogue)
{
    if (epilogue->stored < EPILOGUE_SIZE)
        epilogue_store_next(s, epilogue);
}

INLINE void epilogue_take(const step_t *s, epilogue_t *epilogue, const struct output_tile *tile,
                          uint warp, const float *sums)
{
#pragma unroll 1
    for (int column = 0; column < TILE_N; column += EPILOGUE_N) {
        epilogue_store_rest(s, epilogue);
        epilogue_fill(epilogue, tile, warp, column, sums);
    }
}

#endif
