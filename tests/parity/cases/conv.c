/* Convolutions and pools. Whole numbers make their sums exact in any order. */
#include "cases.h"

/* Holds a GPU to one tile. The layers copy their input in pieces of three sizes, one has a k that
 * does not fill its last k-tile, and one has filters in no whole vector. */
#define TILE(m, n, type)                                                             \
    {                                                                                \
        "conv_tile_" #m "x" #n,                                                      \
            "let h = clip(conv(x, u, padding=3, stride=2), -2, 2); "                 \
            "let r = clip(conv(h, v, b, padding=[1, 0, 1, 2]) + h, 0, 1); "          \
            "conv(r, v[:21, :, :1, :1], stride=2); conv(x[:, :1], u[:, :1])",        \
            {{"x", "3 3 25 22", SMALL},                                              \
             {"u", "136 3 7 7", SMALL},                                              \
             {"v", "136 136 3 3", SMALL},                                            \
             {"b", "136", SMALL}},                                                   \
            ONLY(type), ONCE, .steps = 12, .extra_launches = 3,                      \
                              .tuning = "matmul_ring=0,matmul_m=" #m ",matmul_n=" #n \
    }

static const struct parity_case cases[] = {
    {"conv_layers",
     "let h = relu(conv(x, u, b, padding=1) + x); conv(h, u[:5], stride=[2, 1], dilation=[1, 2])",
     {{"x", "2 16 6 7", SMALL}, {"u", "16 16 3 3", SMALL}, {"b", "16", SMALL}},
     FLOATS | ONLY(GPUC_I32),
     ONCE,
     .steps = 6,
     .extra_launches = 4},
    {"conv_in_groups",
     "conv(x, u, groups=2, padding=[0, 1, 1, 1, 0, 2]); conv_transpose(x[:, :, 0, 0], u[:, :, 0, "
     "0], stride=2)",
     {{"x", "2 6 3 4 5", SMALL}, {"u", "6 3 2 2 3", SMALL}},
     ONLY(GPUC_F16) | ONLY(GPUC_F32),
     ONCE,
     .steps = 10,
     .extra_launches = 2,
     .full_only = true},
    {"conv_depthwise_and_pools",
     "let h = conv(x, u, padding=1, groups=24); max_pool(h, 3, 2, 1); "
     "avg_pool(conv(x[:, :5], u[:5], stride=2, groups=5), 2, 1, 1)",
     {{"x", "2 24 7 9", SMALL}, {"u", "24 1 3 3", SMALL}},
     ONLY(GPUC_F16) | WIDE_FLOATS,
     ONCE,
     .steps = 10,
     .extra_launches = 2},
    {"conv_stencil",
     "convolve2d(a, w, mode=\"same\") * 2; convolve2d(c, w[1:], boundary=\"wrap\")",
     {{"a", "35 132", SMALL}, {"c", "9 41 3", SMALL}, {"w", "6 7", SMALL}},
     FLOATS | ONLY(GPUC_I32),
     ONCE,
     .steps = 3,
     .extra_launches = 2},
    /* Whole rows are gathered, and most start off a vector's boundary. */
    {"pad_rows_in_vectors",
     "pad(a[:, :32], [2, 1], \"reflect\", axes=0); a[arange(7) % 5, 1:17] + 1",
     {{"a", "5 35", SMALL}},
     EACH_SIZE,
     ONCE,
     .steps = 3},
    TILE(64, 64, GPUC_F16),
    TILE(64, 128, GPUC_BF16),
    TILE(128, 64, GPUC_F16),
    TILE(128, 128, GPUC_F16),
};

FAMILY(conv);
