/* The structs that launchers pass to kernels. This file is both C and OpenCL C, so every field is a
 * long, which has 64 bits in both. */
#ifndef SHAPES_H
#define SHAPES_H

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
    /* Each of `shares` work-groups, numbered from `first_share`, takes `share` consecutive units.
     */
    long share, shares, first_share;
};

/* A range of axes as whole vectors, and the single points that are left over. */
struct unit_spans {
    struct unit_span vector, scalar;
};

/* How a reduction or a scan deals out its work. A work-group takes one share of the rows, and one
 * share, called a part, of the points along them. */
struct row_shape {
    struct unit_spans rows, along;
    struct divisor row_shares; /* of both spans together */
    long lanes_log2;           /* of the items that work on one row */
    long parts;
};

/* A scan in one pass. Each row has `tiles`, which are the shares of both spans. */
struct tiled_scan_shape {
    struct unit_spans along;
    struct divisor tiles;
    long all_tiles;
};

enum {
    SCAN_SLABS = 2, /* in a subgroup's share of a tile */
    LOOKBACK_FAN_LOG2 = 5,
    /* In words, so that the counter and each entry have a cache line to themselves. */
    LOOKBACK_START = 16,
    LOOKBACK_SPREAD = 16,
};

/* A map's points as one run: `head` points, then whole `vectors`, then `tail` points. */
struct flat_shape {
    long head, vectors, tail;
};

/* How a map with transposed inputs is cut into tiles (map/tiles.cl). */
struct tile_shape {
    struct divisor across, down; /* the tiles along the last axis, and along the transposed one */
    struct divisor height, line_vectors; /* the lines of a tile, and the vectors of each */
    long columns; /* how many a work-group reads, which may be more than it needs */
    long margin, spans_columns, aligned_inputs;
};

/* How a matrix product deals out its work: each batch is cut into tiles, and k into parts. */
struct matmul_shape {
    long batches, parts, part_length;
    long tile_m, tile_n, tiles_down, tiles_across;
    long tiles; /* of all batches and parts */
};

/* An operand of a product as batches of contiguous lines in an array. It counts in elements. */
struct tma_operand {
    long offset, line_stride, batch_stride;
    long batches; /* 1 if they are all the same */
};

/* What a work-group writes when an operand is packed for TMA. */
enum {
    PACK_LINES = 32,
    PACK_VECTORS = 8,
};

/* A sort of short rows. A work-group takes `group_rows` whole rows, or one of a row's `runs`. */
struct short_sort_shape {
    struct divisor length, runs;
    long rows, group_rows, flip;
};

/* A radix sort: each row has `tiles` in `parts`, and `sum_lanes` items sum `lane_parts` each. */
struct radix_shape {
    struct divisor tiles, parts;
    long length, part_tiles_log2, sum_lanes, lane_parts, passes, flip;
};

/* A selection of `wanted` from each row, above which `height` levels have `row_winners` in all. */
struct select_shape {
    long length, wanted, height, row_winners, flip;
};

enum {
    SELECT_FAN = 32,           /* the entries of a chunk */
    SELECT_GROUP_CHUNKS = 256, /* the chunks whose winners one work-group finds */
};

/* A work-group's table of accumulators: `entries` in 2^copies_log2 copies, in room for `cells`.
 * So many `windows` of that length cover the positions; 0 for a table that is only a cache. */
struct table_shape {
    long entries, copies_log2, cells, windows;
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
