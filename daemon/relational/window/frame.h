/* A row's *frame*: the rows of its partition that an aggregate takes for it. */
#pragma once

#include "relational/window/window.h"

enum frame_unit {
    FRAME_ROWS,  /* offsets count places */
    FRAME_RANGE, /* they are distances from the row's order key, so peers share a frame */
};

/* An end of a frame, which includes it. A negative offset is earlier in the window's order. */
struct frame_bound {
    bool is_given; /* or else it is that end of the partition */
    /* A range's is `real` if the key is a float, and else in the units of the key's integers.
     * Unless it is 0, the window has one order key, which holds numbers or times. */
    int64_t integer;
    double real;
};

/* Zeroed, it is the whole partition. */
struct window_frame {
    enum frame_unit unit;
    struct frame_bound from, to;
};

/* The places of each place's frame. With an offset in a range, a null or NaN key meets its peers.
 */
struct row_ranges window_frame_ranges(struct graph *g, struct row_window *window,
                                      struct window_frame frame);
bool window_frame_may_be_empty(struct window_frame frame);
