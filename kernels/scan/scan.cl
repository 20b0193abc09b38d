/* Inclusive running sums along rows (steps/scan.c). Each launch picks one of three ways:
 *  - Rows that fill the device take the kernel `scan` alone, with a lane group for each row.
 *  - Few long rows are cut into tiles for `scan_one_pass`, where work-groups can wait for others.
 *  - Elsewhere they are cut into parts, for reduce-then-scan: `sum_parts` saves each part's total,
 *    and `scan` starts each part from the totals before it. That reads the input twice.
 * Each way adds floats in a fixed order, and so gives the same bits every time.
 *
 * Requires from "generated.h", besides what rows/rows.cl lists:
 *   SUM_T        the type of the step's one accumulator
 *   SLAB_UNITS   an item's units in each slab of tile.cl, for a program of `scan_one_pass` alone;
 *                0 for one of the other two kernels
 *   store_point(s, p, sums) for each width, which stores the running sums of a unit */
#include "generated.h"

#include "rows/rows.cl"

#if !defined(SUM_T) || !defined(SLAB_UNITS)
#error "define SUM_T and SLAB_UNITS first"
#endif

#define WIDTH 1
#include "rows/reduce_span.cl"
#if VECTOR_WIDTH > 1
#define WIDTH VECTOR_WIDTH
#include "rows/reduce_span.cl"
#endif

#define WIDTH 1
#include "rows/parts.cl"
#if VECTORS_ACROSS
#define WIDTH VECTOR_WIDTH
#include "rows/parts.cl"
#endif

#define WIDTH 1
#include "scan/batch.cl"
#if VECTORS_ACROSS
#define WIDTH VECTOR_WIDTH
#include "scan/batch.cl"
#endif

#define WIDTH 1
#include "scan/span.cl"
#if VECTOR_WIDTH > 1
#define WIDTH VECTOR_WIDTH
#include "scan/span.cl"
#endif

#define WIDTH 1
#include "scan/tasks.cl"
#if VECTORS_ACROSS
#define WIDTH VECTOR_WIDTH
#include "scan/tasks.cl"
#endif

#if SLAB_UNITS > 0
#include "scan/one_pass.cl"
#else
#define TASK sum_parts
#define SCRATCH_T WIDEST_ROW(batch)
#define FIXED_LANES 0
#include "rows/kernel.cl"

#define TASK scan
#define SCRATCH_T WIDEST_ROW(batch)
#define FIXED_LANES 0
#include "rows/kernel.cl"
#endif
