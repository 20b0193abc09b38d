/* A reduction that reads its rows from memory in each pass (steps/reduce.c). in_registers.cl is the
 * program for rows that are short enough to be read once.
 *
 * In the kernel `reduce`, each lane reduces its units of a row a batch at a time, and the lanes
 * then join their states. A step with several passes, such as softmax, repeats that for each. Rows
 * that are cut into parts have one pass and no stores at points: `reduce` then saves each part's
 * state, and `reduce_parts` joins those in a fixed order.
 *
 * Requires from "generated.h", besides what rows/rows.cl lists:
 *   PASSES          the passes along a row
 *   STORES_POINTS   whether the step stores at each point, by store_point(s, p, results)
 *   WHOLE_ROWS      whether rows are never cut into parts
 *   SPECIALIZED     whether the program is for one number of lanes, given by LANES_LOG2
 *   store_row(s, row, results), which makes the stores of a row */
#include "generated.h"

#include "rows/rows.cl"

#if !defined(PASSES) || !defined(STORES_POINTS) || !defined(WHOLE_ROWS)
#error "define PASSES, STORES_POINTS and WHOLE_ROWS first"
#endif
#if !defined(SPECIALIZED) || !defined(LANES_LOG2)
#error "define SPECIALIZED and LANES_LOG2 first"
#endif

/* The single points that vectors leave over are too few to specialize for. */
#if VECTOR_WIDTH > 1
#define WIDTH 1
#include "rows/reduce_span.cl"
#endif
#if SPECIALIZED
#include "reduce/stream.cl"
#else
#define WIDTH VECTOR_WIDTH
#include "rows/reduce_span.cl"
#endif

#define WIDTH 1
#include "rows/parts.cl"
#if VECTORS_ACROSS
#define WIDTH VECTOR_WIDTH
#include "rows/parts.cl"
#endif

#if STORES_POINTS
#define WIDTH 1
#include "reduce/store_points.cl"
#if VECTOR_WIDTH > 1
#define WIDTH VECTOR_WIDTH
#include "reduce/store_points.cl"
#endif
#endif

#define WIDTH 1
#include "reduce/tasks.cl"
#if VECTORS_ACROSS
#define WIDTH VECTOR_WIDTH
#include "reduce/tasks.cl"
#endif

#define TASK reduce
#define SCRATCH_T WIDEST_ROW(accumulators)
#define FIXED_LANES SPECIALIZED
#include "rows/kernel.cl"

#if !WHOLE_ROWS
/* The launch chooses these lanes by the number of parts. */
#define TASK reduce_parts
#define SCRATCH_T WIDEST_ROW(accumulators)
#define FIXED_LANES 0
#include "rows/kernel.cl"
#endif
