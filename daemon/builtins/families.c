#include "builtins/families.h"

const struct builtin *const builtin_families[] = {
    create_builtins,       random_builtins,
    arithmetic_builtins,   compare_builtins,
    logic_builtins,        math_builtins,
    choose_builtins,       encode_builtins,
    membership_builtins,   text_builtins,
    time_builtins,         shape_builtins,
    concatenate_builtins,  pad_builtins,
    take_along_builtins,   reduce_builtins,
    quantile_builtins,     table_builtins,
    sort_builtins,         topk_builtins,
    count_builtins,        group_by_builtins,
    join_builtins,         matmul_builtins,
    einsum_builtins,       rowwise_builtins,
    distance_builtins,     conv_builtins,
    pool_builtins,         gradient_builtins,
    image_builtins,        render_builtins,
    local_memory_builtins, NULL,
};
