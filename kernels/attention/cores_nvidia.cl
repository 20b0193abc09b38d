/* The program for attention in f16 or bf16 on tensor cores. A warp has 16 rows, and keeps their
 * queries, scores and sums in registers.
 *
 * Iteration j multiplies the queries by tile j of the keys, and the weights of the iteration before
 * by tile j - 1 of the values. With wgmma the first product runs while the sums are scaled, and the
 * second while the new scores become weights, as in FlashAttention-3 (Shah and others, 2024). The
 * two tiles of an iteration are one stage of a ring in local memory, which is filled ahead.
 *
 * If STAGGERED, the second warpgroup meets each barrier half an iteration early, so that one
 * multiplies while the other takes its powers. It still uses the stage before, which costs the ring
 * an iteration of its lead.
 *
 * Requires from "generated.h", besides what the included files list:
 *   STAGGERED    as above; only with WARPGROUPS
 *   STAGES       at least 2 + STAGGERED
 *   WARPGROUPS   whether to multiply with wgmma
 *   PTX_TYPE     the operands' type as PTX spells it, in a string
 * All lines are whole, aligned vectors of 16 bytes. */
#include "attention/common.cl"
#include "attention/softmax_nvidia.cl"
#include "attention/stage_nvidia.cl"

#if !defined(STAGGERED) || !defined(STAGES) || !defined(WARPGROUPS) || !defined(PTX_TYPE)
#error "define STAGGERED, STAGES, WARPGROUPS and PTX_TYPE first"
#endif

#if WARPGROUPS
#include "attention/products_hopper_nvidia.cl"
#else
#include "attention/products_nvidia.cl"
#endif

#define N_SUMS (DEPTH / 2)
#define LEAD (STAGES - 1 - STAGGERED) /* in iterations */

struct ring_memory {
    uchar keys[STAGES][TILE_BYTES], values[STAGES][TILE_BYTES];
    float bias[STAGES][TILE_KEYS];
};

struct ring {
    local struct ring_memory *memory;
    struct tile_reader keys, values;
    global const float *bias;
    struct row_tile tile;
    uint next_stage; /* to be filled */
    int next_key;    /* the first that goes there */
};

INLINE uint stage_after(uint stage)
{
    return stage + 1 < STAGES ? stage + 1 : 0;
}

/* Starts to fill the next stage. */
INLINE void ring_fill(struct ring *ring, const struct attention_shape *shape)
{
    const uint stage = ring->next_stage;
    const int first_key = ring->next_key;
    ring->next_stage = stage_after(stage);
    ring->next_key += TILE_KEYS;
    if (first_key < ring->tile.n_keys)
        tile_copy(&ring->keys, ring->memory->keys[stage]);
    if (first_key > 0 && first_key - TILE_KEYS < ring->tile.n_keys)
        tile_copy(&ring->values, ring->memory->values[stage]);
    const int key = min(first_key + ITEM, ring->tile.n_keys - 1);
    if (HAS_BIAS && !BIAS_BY_ROW && ITEM < TILE_KEYS && first_key < ring->tile.n_keys)
        async_copy_word(&ring->memory->bias[stage][ITEM],
                        ring->bias + key * shape->layouts[ATTENTION_BIAS].element_stride);
    async_copy_commit();
}

/* Waits until the next stage is full, and the one to be filled is free. Warpgroups may do so at
 * different places, which OpenCL's barrier does not allow. */
INLINE void ring_wait(void)
{
    ASYNC_COPY_WAIT(LEAD - 1);
    tiles_publish();
    __asm__ volatile("bar.sync 0;" : : : "memory");
}

INLINE uint rounded_pair(float first, float second)
{
    uint pair;
    __asm__ volatile("cvt.rn." PTX_TYPE "x2.f32 %0, %1, %2;"
                     : "=r"(pair)
                     : "f"(second), "f"(first));
    return pair;
}

/* The left operands of the first product. Rows past the end repeat the last one. */
INLINE void queries_read(const struct attention_shape *shape, global const element_t *queries,
                         int row, uint4 *fragments)
{
    FOR_EACH (i, DEPTH / 4) {
        const int column = FIRST_COLUMN + i / 2 * 8;
        const long line = min(row + i % 2 * 8, (int)shape->rows - 1);
        global const element_t *pair =
            queries + line * LINE_STRIDE(shape, ATTENTION_QUERIES) + column;
        LANE(uint, fragments[i / 4], i % 4) =
            i / 2 * 8 < (int)shape->depth ? *(global const uint *)pair : 0;
    }
}

/* Neighbouring blocks of scores lie as the left operand of the second product does. */
INLINE void weights_round(const float *powers, uint4 *weights)
{
    FOR_EACH (i, N_SCORES / 2)
        LANE(uint, weights[i / 4], i % 4) = rounded_pair(powers[2 * i], powers[2 * i + 1]);
}

INLINE void scores_to_powers(const struct attention_shape *shape, const struct ring *ring,
                             uint stage, int first_key, struct softmax *softmax, float *scores)
{
    if (HAS_BIAS)
        scores_add_bias(shape, softmax, ring->bias, ring->memory->bias[stage], first_key, scores);
    scores_hide(shape, softmax, ring->tile.first_row, first_key, scores);
    softmax_take(softmax, shape->scale, scores);
}

INLINE void sums_scale(const struct softmax *softmax, float *sums)
{
    FOR_EACH (i, N_SUMS)
        sums[i] *= softmax->factor[HALF_OF(i)];
}

/* Neighbouring lanes trade pairs from two blocks of columns, so that a row's four lanes write a
 * whole sector of 32 bytes. */
INLINE void sums_store(const struct attention_shape *shape, const struct softmax *softmax,
                       const float *sums, global element_t *result)
{
    const bool is_odd = ITEM & 1;
    const int column = (is_odd ? 8 : 0) + (ITEM & 2) * 2;
    FOR_EACH (which, 2) {
        const int row = softmax->row + 8 * which;
        const float total = softmax_total(softmax, which), share = native_recip(total);
        const bool is_blank = row_is_blank(shape, total);
        global element_t *line = result + row * LINE_STRIDE(shape, ATTENTION_RESULT) + column;
        FOR_EACH (i, DEPTH / 16) {
            const float *two = sums + 8 * i + 2 * which;
            const uint first = rounded_pair(two[0] * share, two[1] * share);
            const uint second = rounded_pair(two[4] * share, two[5] * share);
            const uint other = as_uint(from_lane(as_float(is_odd ? first : second), 1));
            const uint2 four = is_odd ? (uint2)(other, second) : (uint2)(first, other);
            if (row < (int)shape->rows && 16 * i + column < (int)shape->value_depth)
                *(global uint2 *)(line + 16 * i) = is_blank ? (uint2)0 : four;
        }
    }
}

KERNEL(ITEMS) attend(ATTENTION_PARAMS(given, queries, keys, values, result, bias))
{
    local uchar bytes[sizeof(struct ring_memory) + TILE_ALIGNMENT];
    const struct attention_shape *shape = &given;
    const struct row_tile tile = row_tile_at(shape, get_group_id(0));
    struct ring ring = {
        (local struct ring_memory *)(bytes + -(uint)(size_t)bytes % TILE_ALIGNMENT),
        tile_reader_start(keys + batch_start(shape, &tile, ATTENTION_KEYS),
                          LINE_STRIDE(shape, ATTENTION_KEYS), tile.n_keys, shape->depth),
        tile_reader_start(values + batch_start(shape, &tile, ATTENTION_VALUES),
                          LINE_STRIDE(shape, ATTENTION_VALUES), tile.n_keys, shape->value_depth),
        bias + batch_start(shape, &tile, ATTENTION_BIAS),
        tile,
    };
    FOR_EACH (stage, LEAD)
        ring_fill(&ring, shape);

    struct softmax softmax = {tile.first_row + (uint)ITEM / 32 * 16 + (uint)ITEM % 32 / 4,
                              {-INFINITY, -INFINITY}};
    uint4 fragments[DEPTH / 16], weights[TILE_KEYS / 16];
    float scores[N_SCORES] = {0}, sums[N_SUMS] = {0};
    queries_read(shape, queries + batch_start(shape, &tile, ATTENTION_QUERIES), softmax.row,
                 fragments);
#if STAGGERED
    const bool lags = warp_number() / 4 % 2;
#else
    const bool lags = false;
#endif
    ring_fill(&ring, shape);
    ASYNC_COPY_WAIT(LEAD);
    tiles_publish();
    BARRIER();
    scores_start(fragments, ring.memory->keys[0], scores);
    scores_wait(scores, false);
    if (lags) {
        ring_wait();
        ring_fill(&ring, shape);
    }
    scores_to_powers(shape, &ring, 0, 0, &softmax, scores);

    /* The assembler moves a wait to the start of its basic block. So that for the sums opens the
     * next iteration, where it cannot pass the softmax. */
    uint stage = 1;
#pragma unroll 1
    for (int first_key = TILE_KEYS; first_key < tile.n_keys; first_key += TILE_KEYS) {
        sums_wait(sums);
        weights_round(scores, weights);
        if (!lags)
            ring_wait();
        scores_start(fragments, ring.memory->keys[stage], scores);
        if (!lags)
            ring_fill(&ring, shape);
        sums_scale(&softmax, sums);
        sums_start(weights, ring.memory->values[stage], sums);
        scores_wait(scores, true);
        if (lags) {
            ring_wait();
            ring_fill(&ring, shape);
        }
        scores_to_powers(shape, &ring, stage, first_key, &softmax, scores);
        stage = stage_after(stage);
    }
    sums_wait(sums);
    weights_round(scores, weights);
    if (!lags)
        ring_wait();
    sums_scale(&softmax, sums);
    sums_start(weights, ring.memory->values[stage], sums);
    sums_wait(sums);
    sums_store(shape, &softmax, sums, result + batch_start(shape, &tile, ATTENTION_RESULT));
}
