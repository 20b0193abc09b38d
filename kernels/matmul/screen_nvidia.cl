/* The epilogue of STEP_SCREEN for matmul/warpgroups_nvidia.cl, in place of
 * matmul/epilogue_nvidia.cl. A chunk's sums in one row are in the registers of four neighbouring
 * lanes, so its maximum is found there and stored once. */
#ifndef MATMUL_SCREEN_NVIDIA_CL
#define MATMUL_SCREEN_NVIDIA_CL

#include "matmul/common.cl"
#include "matmul/hopper_nvidia.cl"
#include "matmul/screen.cl"

/* What a warp has in local memory: the terms of a tile's columns. */
typedef float staged_t;
#define EPILOGUE_SIZE TILE_N

typedef struct {
    local staged_t *staged;
    float terms[TILE_N / 32]; /* on their way there */
} epilogue_t;

INLINE epilogue_t epilogue_start(local staged_t *staged)
{
    return (epilogue_t){staged};
}

/* Columns past the end get NaN, which no maximum takes. */
INLINE void epilogue_prepare(const step_t *s, epilogue_t *epilogue, const struct output_tile *tile)
{
    FOR_EACH (i, TILE_N / 32) {
        const index_t n = tile->n + 32 * i + (int)((uint)ITEM % 32);
        epilogue->terms[i] = n < DIM(s, N_AXIS) ? TERMS(s)[n] : NAN;
    }
}

INLINE void epilogue_advance(const step_t *s, epilogue_t *epilogue)
{
}

INLINE void epilogue_store_rest(const step_t *s, epilogue_t *epilogue)
{
}

/* Each of two lanes gives up one of two values, and gets the maximum of both lanes' others. */
INLINE float exchange_maxima(float first, float second, uint lane_bit)
{
    const bool keeps_second = ITEM & lane_bit;
    float other;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;"
                     : "=f"(other)
                     : "f"(keeps_second ? first : second), "r"(lane_bit));
    return fmax(keeps_second ? second : first, other);
}

/* Of this lane's columns in a chunk, for each of its two rows. */
INLINE float2 lane_maxima(const epilogue_t *epilogue, const float *sums, int column)
{
    float2 highest = NAN;
    FOR_EACH (block, SCREEN_CHUNK / 8) {
        const int n = column + 8 * block;
        const float2 terms = *(local const float2 *)(epilogue->staged + n + (uint)ITEM % 4 * 2);
        const float *four = sums + n / 2;
        const float upper = fmax(screen_score(four[0], terms.x), screen_score(four[1], terms.y));
        const float lower = fmax(screen_score(four[2], terms.x), screen_score(four[3], terms.y));
        highest = block ? (float2)(fmax(highest.x, upper), fmax(highest.y, lower))
                        : (float2)(upper, lower);
    }
    return highest;
}

/* Of two rows and two chunks, each of four lanes ends with one maximum. */
INLINE void epilogue_take(const step_t *s, epilogue_t *epilogue, const struct output_tile *tile,
                          uint warp, const float *sums)
{
    const uint lane = (uint)ITEM % 32;
    SYNC_WARP();
    FOR_EACH (i, TILE_N / 32)
        epilogue->staged[32 * i + lane] = epilogue->terms[i];
    SYNC_WARP();
    const index_t m = tile->m + (int)(16 * warp + lane / 4 + lane / 2 % 2 * 8);
    const index_t first = tile->n + (int)(lane % 2 * SCREEN_CHUNK);
    global float *maxima = maximum_at(s, m, first);
    FOR_EACH (pair, TILE_N / SCREEN_CHUNK / 2) {
        const int column = 2 * pair * SCREEN_CHUNK;
        const float2 left = lane_maxima(epilogue, sums, column);
        const float2 right = lane_maxima(epilogue, sums, column + SCREEN_CHUNK);
        const float highest = exchange_maxima(exchange_maxima(left.x, right.x, 1),
                                              exchange_maxima(left.y, right.y, 1), 2);
        if (m < DIM(s, M_AXIS) && first + column < DIM(s, N_AXIS))
            maxima[2 * pair] = highest;
    }
}

#endif
