/* The structs that the host passes to kernels of several families; each family's own are in its
 * shape.h. These files are both C and OpenCL C, so every field is a long, which has 64 bits in
 * both. */
#ifndef COMMON_SHAPES_H
#define COMMON_SHAPES_H

/* A divisor, prepared so that divide() of points.cl needs only a multiplication and a shift. */
struct divisor {
    long value;
    unsigned long magic;
    long shift;
};

/* Some points of a range of axes, numbered in order as units: vectors along the last axis, or
 * single points. Each line along that axis has the same units. */
struct unit_span {
    struct divisor per_line;
    long count;
    long start; /* the coordinate of a line's first unit */
    /* Each of `shares` work-groups, numbered from `first_share`, takes a run of `share` units. */
    long share, shares, first_share;
};

/* A range of axes as whole vectors, and the single points that are left over. */
struct unit_spans {
    struct unit_span vector, scalar;
};

enum {
    SIZES_CHUNK_WORDS = 96
};

/* Some words of a step's sizes on their way into a buffer. */
struct sizes_chunk {
    long first, count;
    unsigned long words[SIZES_CHUNK_WORDS];
};

#endif
