/* The program for attention on any device. A work-item has its rows' queries and sums in private
 * memory, and reads a tile's keys and values, as f32, from local memory. So work-items never
 * exchange anything. On a GPU each has one row. On a CPU the one work-item has several blocks of
 * rows, each with a row in every lane of a vector.
 *
 * Requires from "generated.h", besides what attention/common.cl lists:
 *   ITEMS                  the work-items in a work-group
 *   BLOCK_ROWS, block_t    the rows in a block, and a float for each
 *   COLUMNS                the columns of the result that a work-group makes; for those past them
 *                          another one computes the same scores
 *   elements_t             as many of element_t
 *   widen(x), narrow(x)    from an elements_t to a block_t, and back */
#include "attention/common.cl"

#if !defined(ITEMS) || !defined(BLOCK_ROWS) || !defined(COLUMNS)
#error "define ITEMS, BLOCK_ROWS and COLUMNS first"
#endif

#define BLOCKS (TILE_ROWS / ITEMS / BLOCK_ROWS) /* of a work-item */
#define STEP_KEYS 8                             /* whose scores are in registers at once */

/* This loop is unrolled on a CPU too. */
#define FOR_EACH_KEY(key) _Pragma("unroll") for (int key = 0; key < STEP_KEYS; key++)

struct block {
    block_t queries[DEPTH], sums[COLUMNS];
    block_t highest, total;
};

/* Rows past the end repeat the last one, and are not stored. */
INLINE long lane_row(const struct attention_shape *shape, int first_row, int lane)
{
    return min(first_row + lane, (int)shape->rows - 1);
}

INLINE void block_start(struct block *block, const struct attention_shape *shape,
                        global const element_t *queries, int first_row)
{
    FOR_EACH (i, DEPTH) {
        elements_t column = 0;
        FOR_EACH (lane, BLOCK_ROWS) {
            const long row = lane_row(shape, first_row, lane);
            if (i < shape->depth)
                LANE(element_t, column, lane) =
                    queries[row * LINE_STRIDE(shape, ATTENTION_QUERIES) + i];
        }
        block->queries[i] = widen(column);
    }
    FOR_EACH (i, COLUMNS)
        block->sums[i] = 0;
    block->highest = -INFINITY;
    block->total = 0;
}

/* Fills TILE_KEYS lines of `width`, with zeros past the `count` lines of `length` that there are.
 */
INLINE void lines_read(local float *to, int width, global const element_t *from, long stride,
                       int count, int length)
{
#pragma unroll 4
    for (int i = ITEM * BLOCK_ROWS; i < TILE_KEYS * width; i += ITEMS * BLOCK_ROWS) {
        const int line = (uint)i / width, at = (uint)i % width;
        elements_t run = 0;
        if (line < count && at + BLOCK_ROWS <= length) {
            FOR_EACH (lane, BLOCK_ROWS)
                LANE(element_t, run, lane) = from[line * stride + at + lane];
        } else if (BLOCK_ROWS > 1 && line < count) {
            for (int lane = 0; at + lane < length; lane++)
                LANE(element_t, run, lane) = from[line * stride + at + lane];
        }
        *(local block_t *)(to + i) = widen(run);
    }
}

/* What a key adds to the scaled scores of a block's rows. */
INLINE block_t bias_at(const struct attention_shape *shape, global const float *bias, int first_row,
                       int key)
{
    const long stride = LINE_STRIDE(shape, ATTENTION_BIAS);
    bias += min(key, (int)shape->keys - 1) * shape->layouts[ATTENTION_BIAS].element_stride;
    block_t terms = bias[lane_row(shape, first_row, 0) * stride];
    if (BLOCK_ROWS > 1 && stride != 0)
        FOR_EACH (lane, BLOCK_ROWS)
            LANE(float, terms, lane) = bias[lane_row(shape, first_row, lane) * stride];
    return terms;
}

/* Scales the scores, adds their bias, and makes them -inf for the rows that do not see their key.
 * Each branch serves all the keys: with one for each, a compiler moves the key's products into it,
 * where they wait for one another. */
INLINE void scores_finish(const struct attention_shape *shape, global const float *bias,
                          int first_row, int first_key, block_t *scores)
{
    FOR_EACH_KEY (key)
        scores[key] *= shape->scale;
    if (shape->has_bias)
        FOR_EACH_KEY (key)
            scores[key] += bias_at(shape, bias, first_row, first_key + key);
    const int keys = shape->keys;
    if (first_key + STEP_KEYS <= (shape->is_causal ? min(keys, first_row) : keys))
        return;
    FOR_EACH (lane, BLOCK_ROWS) {
        const int seen = shape->is_causal ? min(keys, first_row + lane + 1) : keys;
        FOR_EACH_KEY (key)
            LANE(float, scores[key], lane) =
                first_key + key < seen ? LANE(float, scores[key], lane) : -INFINITY;
    }
}

/* Takes the block through STEP_KEYS keys. */
INLINE void block_attend(struct block *block, const struct attention_shape *shape,
                         local const float *keys, local const float *values,
                         global const float *bias, int first_row, int first_key)
{
    block_t scores[STEP_KEYS], highest = block->highest;
    FOR_EACH_KEY (key)
        scores[key] = 0;
    FOR_EACH (i, DEPTH)
        FOR_EACH_KEY (key)
            scores[key] = fma(block->queries[i], (block_t)keys[key * DEPTH + i], scores[key]);
    scores_finish(shape, bias, first_row, first_key, scores);
    FOR_EACH_KEY (key)
        highest = fmax(highest, scores[key]);
    const block_t shift = highest == -INFINITY ? (block_t)0 : highest;
    const block_t factor = exp(block->highest - shift);
    block_t total = 0;
    FOR_EACH_KEY (key) {
        scores[key] = exp(scores[key] - shift);
        total += scores[key];
    }
    block->highest = highest;
    block->total = fma(block->total, factor, total);
    FOR_EACH (i, COLUMNS) {
        block_t sum = block->sums[i] * factor;
        FOR_EACH_KEY (key)
            sum = fma(scores[key], (block_t)values[key * COLUMNS + i], sum);
        block->sums[i] = sum;
    }
}

INLINE void block_store(struct block *block, const struct attention_shape *shape,
                        global element_t *result, int first_row, int n_columns)
{
    const block_t share = 1 / block->total;
    FOR_EACH (i, COLUMNS) {
        elements_t column = narrow(block->sums[i] * share);
        FOR_EACH (lane, BLOCK_ROWS) {
            const long row = first_row + lane;
            if (row < shape->rows && i < n_columns)
                result[row * LINE_STRIDE(shape, ATTENTION_RESULT) + i] =
                    row_is_blank(shape, LANE(float, block->total, lane))
                        ? 0
                        : LANE(element_t, column, lane);
        }
    }
}

KERNEL(ITEMS) attend(ATTENTION_PARAMS(given, queries, keys, values, result, bias))
{
    local float16 key_tile[TILE_KEYS * DEPTH / 16], value_tile[TILE_KEYS * COLUMNS / 16];
    const struct attention_shape *shape = &given;
    const uint across = ((uint)shape->value_depth + COLUMNS - 1) / COLUMNS;
    const struct row_tile tile = row_tile_at(shape, (uint)get_group_id(0) / across);
    const int column = (uint)get_group_id(0) % across * COLUMNS;
    const int n_columns = shape->value_depth - column;
    const int first_row = tile.first_row + ITEM * BLOCKS * BLOCK_ROWS;
    const long key_stride = LINE_STRIDE(shape, ATTENTION_KEYS);
    const long value_stride = LINE_STRIDE(shape, ATTENTION_VALUES);
    queries += batch_start(shape, &tile, ATTENTION_QUERIES);
    keys += batch_start(shape, &tile, ATTENTION_KEYS);
    values += batch_start(shape, &tile, ATTENTION_VALUES) + column;
    result += batch_start(shape, &tile, ATTENTION_RESULT) + column;
    bias += batch_start(shape, &tile, ATTENTION_BIAS);

    struct block blocks[BLOCKS];
    FOR_EACH (i, BLOCKS)
        block_start(&blocks[i], shape, queries, first_row + i * BLOCK_ROWS);
    for (int first_key = 0; first_key < tile.n_keys; first_key += TILE_KEYS) {
        const int n_keys = min(tile.n_keys - first_key, TILE_KEYS);
        lines_read((local float *)key_tile, DEPTH, keys + first_key * key_stride, key_stride,
                   n_keys, shape->depth);
        lines_read((local float *)value_tile, COLUMNS, values + first_key * value_stride,
                   value_stride, n_keys, n_columns);
        BARRIER();
        FOR_EACH (i, BLOCKS) {
            const int row = first_row + i * BLOCK_ROWS;
#pragma unroll 1
            for (int key = 0; key < n_keys && row < shape->rows; key += STEP_KEYS)
                block_attend(&blocks[i], shape, (local float *)key_tile + key * DEPTH,
                             (local float *)value_tile + key * COLUMNS, bias, row, first_key + key);
        }
        BARRIER();
    }
    FOR_EACH (i, BLOCKS)
        block_store(&blocks[i], shape, result, first_row + i * BLOCK_ROWS, n_columns);
}
