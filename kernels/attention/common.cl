/* What both programs of attention have: their parameters, and the numbering of tiles.
 *
 * A work-group takes a tile of rows through all the keys, a tile of those at a time. For each row
 * it keeps the highest score so far, and two sums that are relative to it: of the powers, and of
 * the values weighted by them. When the highest score rises, both sums are scaled down. This is the
 * online softmax of FlashAttention (Dao and others, 2022).
 *
 * Requires from "generated.h":
 *   TILE_ROWS, TILE_KEYS   the rows of a work-group, and the keys that it reads at a time
 *   DEPTH                  a power of two that neither depth exceeds; the rest is taken as zeros
 *   element_t              the operands' type in memory */
#ifndef ATTENTION_COMMON_CL
#define ATTENTION_COMMON_CL

#include "attention/shape.h"
#include "generated.h"

#if !defined(TILE_ROWS) || !defined(TILE_KEYS) || !defined(DEPTH)
#error "define TILE_ROWS, TILE_KEYS and DEPTH first"
#endif

/* `bias` is null unless the shape has one. */
#define ATTENTION_PARAMS(shape, queries, keys, values, result, bias)                    \
    struct attention_shape shape, global const element_t *restrict queries,             \
        global const element_t *restrict keys, global const element_t *restrict values, \
        global element_t *restrict result, global const float *restrict bias

struct row_tile {
    uint batch[ATTENTION_BATCH_AXES];
    int first_row;
    int n_keys; /* that any of its rows sees */
};

/* The last rows come first, as they see the most keys if attention is causal. */
INLINE struct row_tile row_tile_at(const struct attention_shape *shape, uint number)
{
    const uint tiles = ((uint)shape->rows + TILE_ROWS - 1) / TILE_ROWS;
    struct row_tile tile = {.first_row = (tiles - 1 - number % tiles) * TILE_ROWS};
    tile.n_keys =
        shape->is_causal ? min((int)shape->keys, tile.first_row + TILE_ROWS) : (int)shape->keys;
    number /= tiles;
    tile.batch[2] = number % (uint)shape->batches[2];
    number /= (uint)shape->batches[2];
    tile.batch[1] = number % (uint)shape->batches[1];
    tile.batch[0] = number / (uint)shape->batches[1];
    return tile;
}

/* Where the tile's batch starts in an array. */
INLINE long batch_start(const struct attention_shape *shape, const struct row_tile *tile, int array)
{
    const struct attention_layout *layout = &shape->layouts[array];
    return layout->offset + tile->batch[0] * layout->batch_strides[0] +
           tile->batch[1] * layout->batch_strides[1] + tile->batch[2] * layout->batch_strides[2];
}

#define LINE_STRIDE(shape, array) (shape)->layouts[array].line_stride

/* Whether a row whose powers add up to `total` is zeros. */
INLINE bool row_is_blank(const struct attention_shape *shape, float total)
{
    return shape->blanks == BLANK_NAN_ROWS ? !(total > 0)
                                           : shape->blanks == BLANK_EMPTY_ROWS && total == 0;
}

#endif
