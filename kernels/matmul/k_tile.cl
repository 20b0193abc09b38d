/* How a work-group on a GPU reads its tile's operands: in slabs TILE_K deep, of which each
 * work-item holds a few runs in registers, on their way to local memory.
 *
 * Edges add nothing to the main loop. Rows and columns past the end repeat the last one, and their
 * sums are dropped; the slab that k does not fill is taken first, padded with zeros. */

#define ITEMS_M (TILE_M / ITEM_M)
#define ITEMS_N (TILE_N / ITEM_N)
#define SLICE_ITEMS (ITEMS_M * ITEMS_N)
#define ITEMS (SLICES * SLICE_ITEMS)

#define SLAB_RUNS(side) (EXTENT(side) * TILE_K / RUN)
#define ITEM_RUNS(side) ((SLAB_RUNS(side) + ITEMS - 1) / ITEMS)
#define MOST_RUNS (ITEM_RUNS(LEFT) > ITEM_RUNS(RIGHT) ? ITEM_RUNS(LEFT) : ITEM_RUNS(RIGHT))
/* An operand that is read one element at a time is also gathered along k. */
#define RUNS_ALONG_K(side) (ALONG_K(side) || !IN_RUNS(side))

/* A work-item's share of the slab that starts at k. */
struct slab {
    index_t k;
    operands_t runs[2][MOST_RUNS];
};

/* Where a run starts in a slab, as (i, k). Neighbouring runs are neighbours in global memory. */
INLINE uint2 run_start(int side, uint run)
{
    if (ALONG_K(side))
        return (uint2)(run / (TILE_K / RUN), run % (TILE_K / RUN) * RUN);
    if (IN_RUNS(side))
        return (uint2)(run % (EXTENT(side) / RUN) * RUN, run / (EXTENT(side) / RUN));
    return (uint2)(run % EXTENT(side), run / EXTENT(side) * RUN);
}

/* A work-item takes one run in each turn, at the sum of these two. The second is a constant, which
 * costs no register if it is added to a pointer on its own. */
INLINE uint2 item_start(int side)
{
    return run_start(side, (uint)ITEM % ITEMS);
}

INLINE uint2 turn_start(int side, uint turn)
{
    return run_start(side, turn * ITEMS);
}

INLINE bool has_run(int side, uint turn)
{
    return (turn + 1) * ITEMS <= SLAB_RUNS(side) ||
           (turn < ITEM_RUNS(side) && ITEM + turn * ITEMS < SLAB_RUNS(side));
}

#define EACH_RUN                                  \
    UNROLLED                                      \
    for (int side = LEFT; side <= RIGHT; side++)  \
        UNROLLED                                  \
    for (uint turn = 0; turn < MOST_RUNS; turn++) \
        if (has_run(side, turn))

/* The slab's first `padding` values of k are zeros. */
INLINE operands_t run_fetch(const step_t *s, const struct tile *tile, int side, uint turn,
                            index_t slab_k, uint padding)
{
    const uint2 start = item_start(side) + turn_start(side, turn);
    const index_t last_i = DIM(s, M_AXIS + side) - (RUNS_ALONG_K(side) ? 1 : RUN);
    const index_t i = min((side == LEFT ? tile->m : tile->n) + (int)start.x, last_i);
    const index_t k = slab_k + (int)start.y;
    operands_t run = 0;
    if (!IN_RUNS(side)) {
        FOR_EACH (lane, RUN)
            if (start.y + lane >= padding)
                LANE(operand_t, run, lane) = operand_at(s, side, tile->batch, i, k + lane);
    } else if (start.y >= padding) {
        run = operand_run(s, side, tile->batch, i, k);
    }
    return run;
}

/* A part of k is never empty. */
INLINE void slab_fetch_first(const step_t *s, const struct tile *tile, struct slab *slab)
{
    const uint padding = (uint)(tile->k_begin - tile->k_end) % TILE_K;
    slab->k = tile->k_begin - (int)padding;
    EACH_RUN
        slab->runs[side][turn] = run_fetch(s, tile, side, turn, slab->k, padding);
}

/* The branch also keeps NVIDIA's assembler from moving the loads down towards their use. */
INLINE void slab_fetch_next(const step_t *s, const struct tile *tile, struct slab *slab)
{
    slab->k += TILE_K;
    if (slab->k >= tile->k_end)
        return;
    EACH_RUN
        slab->runs[side][turn] = run_fetch(s, tile, side, turn, slab->k, 0);
}
