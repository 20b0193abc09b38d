/* The online softmax of attention/cores_nvidia.cl, on scores as the tensor cores leave them. Score
 * i of a lane is in row lane / 4 + 8 HALF_OF(i) of its warp, and column 2 (lane % 4) +
 * COLUMN_OF(i). So a lane has parts of two rows, which it shares with its three neighbours.
 *
 * Requires from "generated.h" HAS_BIAS, and BIAS_BY_ROW: whether its rows differ, in which case
 * each is contiguous. */
#ifndef ATTENTION_SOFTMAX_NVIDIA_CL
#define ATTENTION_SOFTMAX_NVIDIA_CL

#include "attention/common.cl"

#if !defined(HAS_BIAS) || !defined(BIAS_BY_ROW)
#error "define HAS_BIAS and BIAS_BY_ROW first"
#endif

#define N_SCORES (TILE_KEYS / 2)
#define HALF_OF(i) ((i) / 2 % 2)
#define COLUMN_OF(i) ((i) / 4 * 8 + (i) % 2)
#define FIRST_COLUMN ((int)((uint)ITEM % 4 * 2))

/* Of a lane's two rows. */
struct softmax {
    int row; /* the first */
    float highest[2];
    float total[2];  /* of this lane's columns only */
    float factor[2]; /* by which the sums have yet to be scaled */
};

/* Volatile, so that it stays ahead of the wait for the product that it is to overlap. */
INLINE float power_of_two(float exponent)
{
    float power;
    __asm__ volatile("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
    return power;
}

INLINE float from_lane(float value, int flipped_bits)
{
    float other;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;"
                     : "=f"(other)
                     : "f"(value), "r"(flipped_bits));
    return other;
}

/* Scales the scores and adds their bias, which `staged` has if it is the same for all rows. */
INLINE void scores_add_bias(const struct attention_shape *shape, const struct softmax *softmax,
                            global const float *bias, local const float *staged, int first_key,
                            float *scores)
{
    if (!BIAS_BY_ROW) {
        FOR_EACH (i, N_SCORES) {
            const float2 pair = *(local const float2 *)(staged + FIRST_COLUMN + i / 4 * 8);
            scores[i] = fma(scores[i], shape->scale, i % 2 ? pair.y : pair.x);
        }
        return;
    }
    const int key = first_key + FIRST_COLUMN;
    global const float *rows[2];
    FOR_EACH (which, 2) {
        const int row = min(softmax->row + 8 * which, (int)shape->rows - 1);
        rows[which] = bias + row * LINE_STRIDE(shape, ATTENTION_BIAS) + key;
    }
    FOR_EACH (i, N_SCORES) {
        const float term =
            COLUMN_OF(i) < (int)shape->keys - key ? rows[HALF_OF(i)][COLUMN_OF(i)] : 0;
        scores[i] = fma(scores[i], shape->scale, term);
    }
}

/* Makes -inf the scores of the keys that a row does not see. Most tiles have none, which the
 * work-group's `first_row` shows. */
INLINE void scores_hide(const struct attention_shape *shape, const struct softmax *softmax,
                        int first_row, int first_key, float *scores)
{
    const int keys = shape->keys;
    if (first_key + TILE_KEYS <= (shape->is_causal ? min(keys, first_row) : keys))
        return;
    FOR_EACH (i, N_SCORES) {
        const int seen = shape->is_causal ? min(keys, softmax->row + 8 * HALF_OF(i) + 1) : keys;
        if (COLUMN_OF(i) >= seen - first_key - FIRST_COLUMN)
            scores[i] = -INFINITY;
    }
}

/* Replaces the scores by their powers. Without a bias they have not been scaled, and one operation
 * scales and shifts each. That would not do for a bias, which may be huge. */
INLINE void softmax_take(struct softmax *softmax, float scale, float *scores)
{
    const float unit = HAS_BIAS ? M_LOG2E_F : scale * M_LOG2E_F;
    float highest[2][2], shift[2], total[2][2];
    FOR_EACH (i, N_SCORES)
        highest[HALF_OF(i)][i % 2] =
            i < 4 ? scores[i] : fmax(highest[HALF_OF(i)][i % 2], scores[i]);
    FOR_EACH (row, 2) {
        float most = fmax(fmax(highest[row][0], highest[row][1]), softmax->highest[row]);
        most = fmax(most, from_lane(most, 1));
        most = fmax(most, from_lane(most, 2));
        shift[row] = most == -INFINITY ? 0 : most;
        softmax->factor[row] = power_of_two((softmax->highest[row] - shift[row]) * unit);
        softmax->highest[row] = most;
    }
    FOR_EACH (i, N_SCORES) {
        const int row = HALF_OF(i);
        scores[i] = power_of_two(HAS_BIAS ? (scores[i] - shift[row]) * unit
                                          : fma(scores[i], unit, -shift[row] * unit));
        total[row][i % 2] = i < 4 ? scores[i] : total[row][i % 2] + scores[i];
    }
    FOR_EACH (row, 2)
        softmax->total[row] =
            fma(softmax->total[row], softmax->factor[row], total[row][0] + total[row][1]);
}

INLINE float softmax_total(const struct softmax *softmax, int row)
{
    const float pair = softmax->total[row] + from_lane(softmax->total[row], 1);
    return pair + from_lane(pair, 2);
}

#endif
