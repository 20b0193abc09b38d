/* A convolution's windows as its kernels get them. This file is both C and OpenCL C, and needs
 * common/shapes.h and conv/windows.h before it. */
#ifndef CONV_SHAPE_H
#define CONV_SHAPE_H

/* As struct window_axis. `pitch` is the distance between neighbours in the input. */
struct window_axis_sizes {
    struct divisor count, taps;
    long size, stride, dilation, before, pitch;
};

struct window_sizes {
    struct divisor channels; /* of one group */
    long image_pitch;
    struct window_axis_sizes axes[MAX_WINDOW_RANK];
};

#endif
