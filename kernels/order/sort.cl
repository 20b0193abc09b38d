/* A stable sort of each row, by keys that may carry a tag, such as their position. One program has
 * three methods, and each launch picks one by the rows' length and number (steps/sort.c):
 *
 *   sort_rows               a bitonic sort of short rows in local memory (sort_short.cl)
 *   sort_runs, merge_runs   the same for runs of a few longer rows, and a merge (sort_short.cl)
 *   the three below         a radix sort, for all other rows
 *
 * The radix sort takes a pass for each byte of the keys' codes (keys.cl), least significant first.
 * That byte is the pass's digit. A row is cut into tiles, and neighbouring tiles form a part. A
 * pass is three kernels, in the reduce-then-scan form, so no work-group waits for another:
 *
 *   count_digits   makes a histogram of each part's digits, and notes in `tile_counts` how far it
 *                  had got at the start of each tile (radix_count.cl)
 *   sum_parts      turns the parts' histograms, `part_counts`, into running sums (radix_count.cl)
 *   move_tiles     works out from both where each tile's keys go, and moves them there
 *                  (radix_move.cl, or radix_move_serial.cl on a CPU)
 *
 * The first pass evaluates the step's expressions, and later ones read what the pass before wrote.
 * It also sets a bit of `*needed` for each byte in which any codes differ. The kernels of the other
 * passes return at once. radix.cl has what the three kernels share.
 *
 * Requires from "generated.h", besides what keys.cl and entries.cl list:
 *   GROUP            the items of a work-group, in every kernel but move_tiles
 *   MOVE_GROUP       the items of a work-group of move_tiles
 *   SUBGROUP         the items that rank their keys together; a warp, where there are warps
 *   ITEM_KEYS        the keys that each item of move_tiles takes
 *   TILE             the keys of a tile: MOVE_GROUP * ITEM_KEYS, except on a CPU
 *   MOST_ENTRIES     the most keys that a work-group of sort_rows takes
 *   RUN_LENGTH       the keys of a run
 *   WRITES_KEYS      whether the sorted keys are an output; if so, SORTED_KEYS(s) is that array
 *   HAS_TAGS         whether keys have tags; if so, TAG is their type, load_tag(s, p) evaluates
 *                    one, and SORTED_TAGS(s) is the output, of longs
 *   PAIRED           whether a key and its tag have four bytes each */
#include "generated.h"

#if !defined(GROUP) || !defined(MOVE_GROUP) || !defined(SUBGROUP)
#error "define GROUP, MOVE_GROUP and SUBGROUP first"
#endif
#if !defined(ITEM_KEYS) || !defined(TILE) || !defined(MOST_ENTRIES) || !defined(RUN_LENGTH)
#error "define ITEM_KEYS, TILE, MOST_ENTRIES and RUN_LENGTH first"
#endif
#if !defined(WRITES_KEYS) || !defined(HAS_TAGS) || !defined(PAIRED)
#error "define WRITES_KEYS, HAS_TAGS and PAIRED first"
#endif
#if WRITES_KEYS && !defined(SORTED_KEYS)
#error "define SORTED_KEYS first"
#endif
#if HAS_TAGS && (!defined(TAG) || !defined(SORTED_TAGS))
#error "define TAG and SORTED_TAGS first"
#endif

#include "order/sort_short.cl"

#include "order/radix_count.cl"
#if SERIAL
#include "order/radix_move_serial.cl"
#else
#include "order/radix_move.cl"
#endif
