/* Operations on images. */
#include "cases.h"

#define PIXELS (ONLY(GPUC_U8) | ONLY(GPUC_F32))

static const struct parity_case cases[] = {
    {"grayscale",
     "grayscale(a); grayscale(a, weights=[0.21, 0.71, 0.07])",
     {{"a", "m n 3", COUNTS}},
     PIXELS | ONLY(GPUC_U16),
     IMAGES,
     .steps = 1},
    {"convolve2d_with_fill",
     "convolve2d(a, w); convolve2d(a, w, mode=\"valid\")",
     {{"a", "m n", SMALL}, {"w", "k 5", SMALL}},
     WIDE_FLOATS | ONLY(GPUC_I32),
     IMAGES,
     .steps = 4,
     .extra_launches = 2},
    {"convolve2d_at_boundaries",
     "convolve2d(a, w, mode=\"same\", boundary=\"wrap\"); convolve2d(a, w, mode=\"same\", "
     "boundary=\"symm\")",
     {{"a", "m n", SMALL}, {"w", "4 k", SMALL}},
     ONLY(GPUC_F32) | ONLY(GPUC_I32),
     IMAGES,
     .steps = 6,
     .extra_launches = 2},
    {"resize_nearest",
     "resize(a, 40, 11, method=\"nearest\")",
     {{"a", "m n k"}},
     PIXELS,
     IMAGES,
     .steps = 1},
    {"resize_bilinear",
     "resize(a, 40, 11)",
     {{"a", "m n k", COUNTS}},
     PIXELS,
     IMAGES,
     .steps = 8,
     .extra_launches = 2,
     .epsilons = 16,
     .slack = 1},
};

FAMILY(image);
