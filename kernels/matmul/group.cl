/* The program for the matrix product on a GPU, in which a work-group makes one tile.
 *
 * The main loop is a software pipeline of two levels. While a k-tile is multiplied, the next
 * travels from global memory to registers, and it then goes to the other of two buffers in local
 * memory, so a k-tile costs one barrier. A k-tile is multiplied in K_STEPS k-steps; while one
 * k-step's fragments are multiplied, the next one's come from the buffer. So a k-tile's last k-step
 * is multiplied after the next barrier, and the very first multiplication is of zeros.
 *
 * Requires from "generated.h", besides what the included files list:
 *   TENSOR_CORES   whether to multiply with mma.sync
 *   SLICES         the sets of work-items that share each k-tile: 1, or 2 without tensor cores */
#include "matmul/common.cl"
#include "matmul/k_tile.cl"

#if !defined(TENSOR_CORES) || !defined(SLICES)
#error "define TENSOR_CORES and SLICES first"
#endif

/* Either file says how a k-tile lies in a buffer and how it is multiplied, by defining:
 *   BUFFER_SIZE      the elements of a buffer, which k_tile_store() fills
 *   K_STEPS          the k-steps in a k-tile
 *   fragments_t      a work-item's operands for a k-step: fragments_read(), fragments_multiply()
 *   accumulators_t   a work-item's sums, which accumulators_store() gives to the epilogue */
#if TENSOR_CORES
#include "matmul/tiles_nvidia.cl"
#else
#include "matmul/tiles.cl"
#endif

KERNEL(ITEMS) matmul(MATMUL_PARAMS(args, shape, partials))
{
    BIND_STEP(s, args);
    local operands_t memory[2 * BUFFER_SIZE / OPERAND_WIDTH];
    local operand_t *buffers = (local operand_t *)memory;
    const struct output_tile tile = tile_at(s, shape, partials, get_group_id(0));

    struct k_tile k_tile;
    k_tile_fetch_first(s, &tile, &k_tile);
    accumulators_t accumulators = {0};
    fragments_t fragments[2] = {0};
    uint current = 0;
    do {
        k_tile_store(&k_tile, buffers + current);
        k_tile_fetch_next(s, &tile, &k_tile);
        BARRIER();
        UNROLLED
        for (int k_step = 0; k_step < K_STEPS; k_step++) {
            fragments_read(buffers + current, k_step, &fragments[k_step % 2]);
            fragments_multiply(&fragments[1 - k_step % 2], &accumulators);
        }
        current = BUFFER_SIZE - current;
    } while (k_tile.k < tile.k_end);
    fragments_multiply(&fragments[1], &accumulators);
#if SLICES > 1
    accumulators_join_slices(&accumulators, memory);
    if (SLICE > 0)
        return;
#endif
    accumulators_store(s, &tile, &accumulators);
}
