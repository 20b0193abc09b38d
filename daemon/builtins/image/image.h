/* What the image functions share. They work on [height, width, channels], and give an image that
 * came without the last axis back without it. */
#pragma once

#include "interp/builtin.h"

enum {
    AXIS_ROW,
    AXIS_COLUMN,
    AXIS_CHANNEL,
    IMAGE_RANK
};

/* Settled, with three axes. Fails unless `x` has two or three. */
struct tensor image_from_tensor(struct graph *g, struct tensor x, const char *what);
/* The first `rank` axes of `image`, whose others have size 1. */
struct object image_to_object(struct graph *g, struct tensor image, int rank);
/* 0 to count - 1 along `axis`, in a shape of `rank` axes whose others have size 1. */
struct node *image_ramp(struct graph *g, int rank, int axis, int64_t count);
/* Every channel of the pixels at `places`: a row and a column, in range and of one rank, which
 * broadcast together and do not vary along AXIS_CHANNEL. */
struct tensor image_gather(struct graph *g, struct tensor image, struct node *const places[2]);
/* The same values, computed once into memory, for a node that every tap of a filter reads. */
struct node *node_stored(struct graph *g, struct node *x);

struct object trace_convolve2d(struct graph *g, const struct builtin_call *call);
struct object trace_resize(struct graph *g, const struct builtin_call *call);
