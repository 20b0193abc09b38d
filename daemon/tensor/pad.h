/* Extending an array past its edges. */
#pragma once

#include "tensor/tensor.h"

/* As NumPy's. */
enum pad_mode {
    PAD_CONSTANT,
    PAD_EDGE,
    PAD_REFLECT,
    PAD_SYMMETRIC,
    PAD_WRAP,
};

/* For each axis. A negative width removes elements, before any are added. */
struct pad_widths {
    int64_t before[MAX_RANK], after[MAX_RANK];
};

/* `x` is settled. `fill` is a scalar of its dtype, for PAD_CONSTANT. */
struct tensor tensor_pad(struct graph *g, struct tensor x, struct pad_widths widths,
                         enum pad_mode mode, struct tensor fill);
