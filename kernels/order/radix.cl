/* A stable radix sort of each row, by keys that may carry a tag, such as their position.
 *
 * It takes a pass for each byte of the keys' codes (keys.cl), least significant first. That byte is
 * the pass's digit. A row is cut into tiles, and neighbouring tiles form a part. A pass is three
 * kernels, in the reduce-then-scan form, so no work-group waits for another:
 *
 *   count_digits   makes a histogram of each part's digits, and notes in `tile_counts` how far it
 *                  had got at the start of each tile (radix_count.cl)
 *   sum_parts      turns the parts' histograms, `part_counts`, into running sums (radix_count.cl)
 *   move_tiles     works out from both where each tile's keys go, and moves them there
 *                  (radix_move.cl, or radix_move_serial.cl on a CPU)
 *
 * The first pass reads the step's inputs, and later ones read what the pass before wrote. It also
 * sets a bit of `*needed` for each byte in which any codes differ. The kernels of the other passes
 * return at once. radix_pass.cl has what the three kernels share.
 *
 * Requires from "generated.h", besides what keys.cl lists:
 *   GROUP          the items of a work-group, in every kernel but move_tiles
 *   MOVE_GROUP     the items of a work-group of move_tiles
 *   SUBGROUP       the items that rank their keys together; a warp, where there are warps
 *   ITEM_KEYS      the keys that each item of move_tiles takes
 *   TILE           the keys of a tile: MOVE_GROUP * ITEM_KEYS, except on a CPU
 *   MOVES_FLOATS   whether the keys are floats and an output. Passes then move their raw bits, so
 *                  that -0.0 and a NaN's payload come through. Otherwise they move codes.
 *   HAS_TAGS       whether keys have tags
 *   LOOKS_BACK     whether passes after the first are move_tiles alone (radix_lookback.cl)
 *   PAIRED         whether a code and a tag have four bytes each */
#include "generated.h"

#if !defined(GROUP) || !defined(MOVE_GROUP) || !defined(SUBGROUP)
#error "define GROUP, MOVE_GROUP and SUBGROUP first"
#endif
#if !defined(ITEM_KEYS) || !defined(TILE) || !defined(LOOKS_BACK)
#error "define ITEM_KEYS, TILE and LOOKS_BACK first"
#endif
#if !defined(MOVES_FLOATS) || !defined(HAS_TAGS) || !defined(PAIRED)
#error "define MOVES_FLOATS, HAS_TAGS and PAIRED first"
#endif

#include "order/radix_count.cl"
#if SERIAL
#include "order/radix_move_serial.cl"
#else
#include "order/radix_move.cl"
#endif
