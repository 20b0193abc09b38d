#include "cli/tune/workloads.h"

#include "formats/failure.h"

/* Each input has n elements. Those of x and h are small integers, whose sums are exact in any
 * order, so that most answers can be compared exactly. Workloads also get `n` and `seed`, `rows`
 * and `width` whose product is at most n, and `side` for a matrix product. */
const char *const workload_input_names[N_WORKLOAD_INPUTS] = {"x", "h", "keys", "groups"};
const char workload_inputs_text[] = "let x = cast(randint(-4, 5, [n], seed=seed), f32)\n"
                                    "x; cast(x, bf16)\n"
                                    "cast(randint(0, 2147483647, [n], seed=seed + 1), i32)\n"
                                    "cast(randint(0, 100, [n], seed=seed + 2), i32)";

#define MATRIX(input) "reshape(" input "[:rows * width], [rows, width])"
#define PRODUCT(input)                                  \
    "reshape(" input "[:side * side], [side, side]) @ " \
    "reshape(" input "[side * side:2 * side * side], [side, side])"

const struct workload workloads[] = {
    {"map", "x * x + cast(groups, f32)"},
    {"narrow", "h * h"},
    {"transpose", "copy(transpose(" MATRIX("x") "))"},
    {"random", "randn([n], seed=seed)"},
    {"sum", "sum(x)"},
    {"row_sums", "sum(" MATRIX("x") ", axis=1)"},
    {"column_sums", "sum(" MATRIX("x") ", axis=0)"},
    {"softmax", "softmax(" MATRIX("x") ")", 1e-5},
    {"cumsum", "cumsum(x)"},
    {"filter", "x[groups < 50]"},
    {"sort", "sort(keys)"},
    {"argsort", "argsort(keys)"},
    {"topk", "topk(keys, 100).index"},
    {"group_by", "group_by(groups, total=sum(x)).total"},
    {"matmul", PRODUCT("x")},
    {"bf16_matmul", PRODUCT("h")},
    /* Triangles of a few hundred pixels, all over the picture. */
    {"rasterize", "let count = n // 768\n"
                  "let corners = rand([count, 1, 4], seed=seed) * 2 - 1 +"
                  " rand([count, 3, 4], seed=seed + 1) / 25\n"
                  "let clip = reshape(corners * [1, 1, 0.5, 0] + [0, 0, 0, 1], [3 * count, 4])\n"
                  "let ids, depth = rasterize(clip, reshape(arange(3 * count), [count, 3]),"
                  " width, width)\n"
                  "ids"},
};
const size_t n_workloads = ARRAY_LEN(workloads);

const struct searched_setting searched_settings[] = {
    {"map_loads", ON_GPU | ON_CPU, "map narrow"},
    {"batch", ON_GPU | ON_CPU, "sum row_sums column_sums cumsum filter"},
    {"groups_per_unit", ON_GPU | ON_CPU, "sum column_sums cumsum filter"},
    {"tile", ON_GPU | ON_CPU, "transpose"},
    {"block_k", ON_CPU, "matmul"},
    {"block_m", ON_CPU, "matmul"},
    {"block_n", ON_CPU, "matmul"},
    {"row_lanes", ON_GPU, "row_sums softmax"},
    {"sort_items", ON_GPU, "sort"},
    {"wide_sort_items", ON_GPU, "argsort"},
    {"aggregate_bytes", ON_GPU, "group_by"},
    {"small_triangle", ON_GPU | ON_CPU, "rasterize"},
    {"strip_rows", ON_GPU | ON_CPU, "rasterize"},
    {"vector_bytes", ON_GPU | ON_CPU, "map narrow sum"},
    {"group_size", ON_GPU, "map sum softmax"},
    {NULL},
};
