/* The kernel on a GPU, in which a work-group makes one tile. Before it comes tiles.cl or
 * nvidia/matmul.cl, to say how a slab lies in local memory and how it is multiplied.
 *
 * There are two buffers, so a slab costs one barrier: while one is multiplied, the next travels
 * from global memory to registers and then to the other buffer. */
KERNEL(ITEMS) matmul(MATMUL_PARAMS)
{
    BIND_STEP;
    local operands_t memory[2 * BUFFER_SIZE / RUN];
    local operand_t *buffers = (local operand_t *)memory;
    const struct tile tile = tile_at(s, shape, partials, get_group_id(0));

    struct slab slab;
    slab_fetch_first(s, &tile, &slab);
    slab_store(&slab, buffers);
    BARRIER();

    struct totals totals;
    EACH_SUM
        totals.sums[m][n] = 0;
    uint current = 0;
    do {
        slab_fetch_next(s, &tile, &slab);
        slab_multiply(buffers + current, &totals);
        current = BUFFER_SIZE - current;
        slab_store(&slab, buffers + current);
        BARRIER();
    } while (slab.k < tile.k_end);
    totals_deliver(s, &tile, &totals);
}
