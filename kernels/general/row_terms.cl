/* Reads the terms of a row from plain arrays, and stores its results.
 *
 * Requires TERM_T, the type of the one accumulator; FLOAT_TERMS, whether that is the elements' own
 * type; and EXTREMES, whether the accumulator is an argmin of ranks. */
#ifndef GENERAL_ROW_TERMS_CL
#define GENERAL_ROW_TERMS_CL

#include "general/rows_shape.h"
#include "rows/rows.cl"

#if !defined(TERM_T) || !defined(FLOAT_TERMS) || !defined(EXTREMES)
#error "define TERM_T, FLOAT_TERMS and EXTREMES first"
#endif

typedef scalar_accumulators state;
#define NOTHING scalar_accumulators_nothing()
#define JOIN scalar_accumulators_join

/* The parameters of every kernel. `saved` has a state for each part, laid out as the points are. */
#define ROWS_PARAMS(args)                                                    \
    global const void *args##_values, global const uchar *args##_predicates, \
        global void *args##_results, global state *args##_saved, struct rows_shape args
#define BIND_ROW(args) \
    ((struct row){&args, args##_values, args##_predicates, args##_results, args##_saved})

struct row {
    const struct rows_shape *shape;
    global const void *values;
    global const uchar *predicates;
    global void *results;
    global state *saved;
    long number;
    long block, in_block; /* its number, divided by `side` */
};

INLINE struct row row_numbered(struct row row, long number)
{
    row.number = row.block = number;
    row.in_block = divide(&row.block, row.shape->layout.side);
    return row;
}

INLINE long element_of(const struct row *row, long length, long position)
{
    return (row->block * length + position) * row->shape->layout.side.value + row->in_block;
}

/* The position in its row of a unit's first point. */
INLINE long unit_position(const struct row *row, struct unit_span span, int width, long unit)
{
    if (span.per_line.value == span.count)
        return span.start + unit * width;
    const long in_line = divide(&unit, span.per_line);
    return unit * row->shape->layout.line + span.start + in_line * width;
}

#if FLOAT_TERMS
typedef TERM_T element;

INLINE element load_element(const struct row *row, long number)
{
    return ((global const element *)row->values)[row->shape->terms.values_offset + number];
}

INLINE void store_result(const struct row *row, long number, element value)
{
    ((global element *)row->results)[row->shape->terms.results_offset + number] = value;
}
#else
/* An element's bits, extended by its sign. */
typedef long element;

INLINE element load_element(const struct row *row, long number)
{
    const struct row_terms *terms = &row->shape->terms;
    number += terms->values_offset;
    const ulong bits = terms->value_bytes == 8   ? ((global const ulong *)row->values)[number]
                       : terms->value_bytes == 4 ? ((global const uint *)row->values)[number]
                       : terms->value_bytes == 2 ? ((global const ushort *)row->values)[number]
                                                 : ((global const uchar *)row->values)[number];
    return (min(bits, terms->most) ^ terms->sign) - terms->sign;
}

INLINE void store_result(const struct row *row, long number, element value)
{
    const struct row_terms *terms = &row->shape->terms;
    number += terms->results_offset;
    if (terms->result_bytes == 8)
        ((global ulong *)row->results)[number] = value;
    else if (terms->result_bytes == 4)
        ((global uint *)row->results)[number] = value;
    else if (terms->result_bytes == 2)
        ((global ushort *)row->results)[number] = value;
    else
        ((global uchar *)row->results)[number] = value;
}
#endif

#if EXTREMES
/* Lowest for the element that is wanted. A NaN beats all, and the zeros tie only for a position. */
INLINE state state_of(const struct row_terms *terms, element value, long position)
{
    const long magnitude = value & (terms->sign - 1);
    long rank = terms->sign ? value : value ^ LONG_MIN;
    if (terms->infinity && value < 0)
        rank = terms->wants_position ? -magnitude : ~magnitude;
    rank = terms->wants_greatest ? ~rank : rank;
    return (state){terms->infinity && magnitude > (long)terms->infinity ? LONG_MIN : rank,
                   position};
}

INLINE element result_of(const struct row *row, state total)
{
    if (total.where0 == INDEX_MAX)
        return row->shape->terms.of_nothing;
    if (row->shape->terms.wants_position)
        return total.where0;
    return load_element(row, element_of(row, row->shape->layout.length, total.where0));
}
#else
INLINE state state_of(const struct row_terms *terms, element value, long position)
{
    return (state){value};
}

INLINE element result_of(const struct row *row, state total)
{
    return total.value0;
}
#endif

INLINE state term_at(const struct row *row, long position)
{
    const struct row_terms *terms = &row->shape->terms;
    const long number = element_of(row, row->shape->layout.length, position);
    const element value = load_element(row, number);
    if (terms->has_predicates && !row->predicates[terms->predicates_offset + number])
        return NOTHING;
    return state_of(terms, value, position);
}

#endif
