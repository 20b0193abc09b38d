/* The kernel on a GPU, in which a work-group makes one tile. Before it comes tiles.cl or
 * matmul/tiles_nvidia.cl, to say how a slab lies in local memory and how it is multiplied.
 *
 * Each level of memory is read a turn ahead of its use. While a slab is multiplied, the next
 * travels from global memory to registers, and it then goes to the other of two buffers, so a slab
 * costs one barrier. While one step's factors are multiplied, the next step's come from the buffer.
 * So a slab's last step is made after the next barrier, and the very first has only zeros. */
KERNEL(ITEMS) matmul(MATMUL_PARAMS)
{
    BIND_STEP(s, args);
    local operands_t memory[2 * BUFFER_SIZE / RUN];
    local operand_t *buffers = (local operand_t *)memory;
    const struct tile tile = tile_at(s, shape, partials, get_group_id(0));

    struct slab slab;
    slab_fetch_first(s, &tile, &slab);
    struct totals totals = {0};
    struct factors factors[2] = {0};
    uint current = 0;
    do {
        slab_store(&slab, buffers + current);
        slab_fetch_next(s, &tile, &slab);
        BARRIER();
        UNROLLED
        for (int step = 0; step < STEPS; step++) {
            factors_read(buffers + current, step, &factors[step % 2]);
            factors_multiply(&factors[1 - step % 2], &totals);
        }
        current = BUFFER_SIZE - current;
    } while (slab.k < tile.k_end);
    factors_multiply(&factors[1], &totals);
#if SLICES > 1
    totals_gather(&totals, memory);
    if (SLICE > 0)
        return;
#endif
    totals_deliver(s, &tile, &totals);
}
