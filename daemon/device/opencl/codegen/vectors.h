/* When a kernel works on several neighbouring points at once, and how the points are dealt out.
 *
 * A program has vector functions, for whole vectors, and scalar ones, for single points. Each
 * launch decides which points go to which, so neither a length nor an alignment compiles anything.
 */
#pragma once

#include "device/opencl/codegen/generator.h"

enum {
    RANDOM_BLOCK_BYTES = 16
};

/* How many points along `axis` fill a vector of the widest type that varies along it. */
int vector_lanes(const struct step *step, const struct tuning *tuning, int axis);
/* How many points along `axis` are worth taking at once; 1 for a program with no vector functions.
 */
int vector_width(const struct step *step, const struct tuning *tuning, int axis);
/* Whether this launch may use functions of `width`, at multiples of it along `axis`. */
bool vectors_fit(const struct launch *launch, const struct tuning *tuning, int axis, int width);

/* Whether an INSTR_FETCH of a map reads consecutive elements along `axis`, as in taking rows. */
bool fetches_neighbours(const struct step *step, const struct instr *fetch, int axis);

/* If `instr` draws random numbers at consecutive positions, enough of them to fill a block, the
 * access that gives the positions. Else -1. */
int random_block_access(const struct step *step, const struct instr *instr, int axis, int width);

/* The points of the axes from `first_axis` to `last_axis`, as vectors of `width` along the last and
 * the single points that remain. A width of 1 makes them all single. */
struct unit_spans spans_of(const struct step *step, enum type index, int first_axis, int last_axis,
                           int width);
/* The same, if going through the vectors and then the rest keeps the points in order. */
struct unit_spans spans_in_order(const struct step *step, enum type index, int first_axis,
                                 int last_axis, int width);

/* Gives each work-group `share` units of the span. */
void span_deal(struct unit_span *span, int64_t share);
/* Cuts both spans into the same number of parts, at most `parts` and at least 1, and gives it. A
 * part of the main span is a multiple of `granule` units. */
int64_t spans_cut(struct unit_spans *spans, int64_t parts, int64_t granule);

static inline int64_t round_up(int64_t count, int64_t multiple)
{
    return divide_up(count, multiple) * multiple;
}
