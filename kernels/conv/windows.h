/* Where the windows of a convolution or a pool lie. This file is both C and OpenCL C. */
#ifndef CONV_WINDOWS_H
#define CONV_WINDOWS_H

enum {
    MAX_WINDOW_RANK = 3,
    /* From the first tap of a row to its last, in conv/stencil.cl, which holds them in registers.
     */
    STENCIL_MAX_REACH = 127,
};

/* Tap t of window i is at i * stride + t * dilation - before. A place that is not from 0 to
 * size - 1 is padding. */
struct window_axis {
    long size, count, taps, stride, dilation, before;
};

struct windows {
    long rank;
    struct window_axis axes[MAX_WINDOW_RANK];
};

#endif
