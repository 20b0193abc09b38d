/* Matrix products. Whole numbers make most of them exact in any order. A product may
 * take a launch to pack each operand, and one to join its parts. */
#include "cases.h"

/* Holds a GPU to one tile. Each operand lies both ways, aligned and not; the first product has more
 * tiles than a card has compute units, and the last has k in parts. */
#define TILE(label, type_set, values)                                                      \
    {                                                                                      \
        "matmul_tile_" label,                                                              \
            "matmul(a, b, precision=\"tf32\") + b[0]; "                                    \
            "matmul(transpose(b), transpose(c[:136, :72]), precision=\"tf32\"); "          \
            "matmul(c[1:, 1:70], b[3:, 1:], precision=\"tf32\"); "                         \
            "matmul(c, transpose(c[:20]), precision=\"tf32\")",                            \
            {{"a", "37 130 72", SMALL}, {"b", "72 264", SMALL}, {"c", "137 4104", SMALL}}, \
            type_set, ONCE, .steps = 4, .extra_launches = 12, .tuning = values             \
    }
#define SIZES(m, n, item_n) "matmul_m=" #m ",matmul_n=" #n ",matmul_item_n=" #item_n
#define PLAIN_TILE(m, n, k, item_n, type_set) \
    TILE(#m "x" #n "_by_" #item_n, type_set, SIZES(m, n, item_n) ",matmul_k=" #k)
#define CORE_TILE(instruction, m, n, item_n)                                            \
    TILE(#instruction "_" #m "x" #n, ONLY(GPUC_F16) | ONLY(GPUC_BF16) | ONLY(GPUC_F32), \
         SIZES(m, n, item_n) ",matmul_ring=0")
#define HALF_TILE(kernel, m, n, k, item_n, type) \
    TILE(#kernel "_" #m "x" #n, ONLY(type), SIZES(m, n, item_n) ",matmul_k=" #k)

static const struct parity_case cases[] = {
    {"matmul",
     "a @ b",
     {{"a", "m k", SMALL}, {"b", "k n", SMALL}},
     PLAIN,
     PRODUCTS,
     .steps = 1,
     .extra_launches = 3},
    {"matmul_wraps",
     "a @ b",
     {{"a", "m k"}, {"b", "k n"}},
     ONLY(GPUC_I8) | ONLY(GPUC_I32) | ONLY(GPUC_U64),
     PRODUCTS,
     .steps = 1,
     .extra_launches = 3},
    {"matmul_keeps_full_precision",
     "a @ b",
     {{"a", "m k", NEAR_ONE}, {"b", "k n", NEAR_ONE}},
     FLOATS,
     PRODUCTS,
     .steps = 1,
     .extra_launches = 3,
     .epsilons = 64},
    {"matmul_in_tf32",
     "matmul(a, b, precision=\"tf32\")",
     {{"a", "m k", SMALL}, {"b", "k n", SMALL}},
     ONLY(GPUC_F32),
     PRODUCTS,
     .steps = 1,
     .extra_launches = 3},
    {"matmul_of_transposes",
     "transpose(a) @ transpose(b)[::-1]",
     {{"a", "k m", SMALL}, {"b", "n k", SMALL}},
     FLOATS,
     PRODUCTS,
     .steps = 1,
     .extra_launches = 3},
    {"matmul_fused_before_and_after",
     "let p = (a + 1) @ abs(b); relu(p + bias)",
     {{"a", "m k", SMALL}, {"b", "k n", SMALL}, {"bias", "n", SMALL}},
     FLOATS | ONLY(GPUC_I32),
     PRODUCTS,
     .steps = 1,
     .extra_launches = 3},
    {"matmul_of_broadcast_batches",
     "a @ b",
     {{"a", "2 1 m k", SMALL}, {"b", "3 k n", SMALL}},
     WIDE_FLOATS,
     PRODUCTS,
     .steps = 1,
     .extra_launches = 3},
    {"matmul_of_batches_on_tensor_cores",
     "matmul(a, b, precision=\"tf32\"); matmul(a, c, precision=\"tf32\")",
     {{"a", "2 m k", SMALL}, {"b", "2 k n", SMALL}, {"c", "k 24", SMALL}},
     ONLY(GPUC_BF16) | ONLY(GPUC_F32),
     PRODUCTS,
     .steps = 2,
     .extra_launches = 6},
    /* These have sizes of their own, to reach the kernels' variants at every level. */
    {"matmul_in_aligned_runs",
     "a @ b; transpose(c) @ transpose(d)",
     {{"a", "40 72", SMALL}, {"b", "72 56", SMALL}, {"c", "72 48", SMALL}, {"d", "24 72", SMALL}},
     FLOATS,
     PRODUCTS,
     .steps = 2,
     .extra_launches = 6},
    {"matmul_in_aligned_runs_of_tf32",
     "matmul(a, b, precision=\"tf32\"); matmul(transpose(c), transpose(d), precision=\"tf32\")",
     {{"a", "40 72", SMALL}, {"b", "72 56", SMALL}, {"c", "72 48", SMALL}, {"d", "24 72", SMALL}},
     ONLY(GPUC_F32),
     PRODUCTS,
     .steps = 2,
     .extra_launches = 6},
    {"matmul_in_slices", /* on a simulator */
     "a @ b",
     {{"a", "125 60", SMALL}, {"b", "60 126", SMALL}},
     ONLY(GPUC_F32),
     ONCE,
     .steps = 1,
     .extra_launches = 1},
    {"matmul_with_k_in_parts",
     "relu(a @ b + bias)",
     {{"a", "5 2051", SMALL}, {"b", "2051 7", SMALL}, {"bias", "7", SMALL}},
     WIDE_FLOATS | ONLY(GPUC_I16),
     PRODUCTS,
     .steps = 1,
     .extra_launches = 1},
    /* Sums that are not exact, so that the two tiers differ if their orders do. */
    {"matmul_rounds_in_slices", /* on a simulator */
     "a @ b",
     {{"a", "125 60", NEAR_ONE}, {"b", "60 126", NEAR_ONE}},
     ONLY(GPUC_F32),
     ONCE,
     .steps = 1,
     .extra_launches = 1,
     .epsilons = 64},
    {"matmul_rounds_in_parts",
     "a @ b; a[:, :, :9] @ b[:9]",
     {{"a", "2 5 2051", NEAR_ONE}, {"b", "2051 7", NEAR_ONE}},
     FLOATS,
     ONCE,
     .steps = 2,
     .extra_launches = 4,
     .epsilons = 64},
    {"matmul_of_many_small",
     "a @ b",
     {{"a", "m 3 2", SMALL}, {"b", "m 2 4", SMALL}},
     NUMBERS,
     PRODUCTS,
     .steps = 1},
    {"matmul_with_vectors",
     "a @ v; v @ b; v @ v",
     {{"a", "m k", SMALL}, {"b", "k n", SMALL}, {"v", "k", SMALL}},
     WIDE_FLOATS,
     PRODUCTS,
     .steps = 3,
     .extra_launches = 3},
    PLAIN_TILE(128, 128, 8, 16, ONLY(GPUC_F32)),
    PLAIN_TILE(128, 64, 16, 16, ONLY(GPUC_F32)),
    PLAIN_TILE(128, 64, 16, 8, ONLY(GPUC_F32)),
    PLAIN_TILE(128, 64, 16, 4, ONLY(GPUC_F32)),
    PLAIN_TILE(64, 64, 16, 8, ONLY(GPUC_F16)), /* f32 would go to the tensor cores' tile */
    PLAIN_TILE(64, 64, 16, 4, ONLY(GPUC_F32)),
    CORE_TILE(mma, 128, 128, 16),
    CORE_TILE(mma, 64, 64, 8),
    CORE_TILE(wgmma, 128, 256, 64),
    HALF_TILE(wgmma, 128, 192, 64, 48, GPUC_BF16),
    CORE_TILE(wgmma, 128, 128, 32),
    CORE_TILE(wgmma, 64, 128, 32),
    HALF_TILE(wgmma, 64, 64, 64, 16, GPUC_F16),
    HALF_TILE(ring, 32, 32, 128, 8, GPUC_F16),
    HALF_TILE(ring, 64, 64, 128, 8, GPUC_BF16),
};

FAMILY(matmul);
