/* The tables of built-in functions, one for each family's file. */
#pragma once

#include "interp/builtin.h"

extern const struct builtin create_builtins[];
extern const struct builtin random_builtins[];
extern const struct builtin arithmetic_builtins[];
extern const struct builtin compare_builtins[];
extern const struct builtin logic_builtins[];
extern const struct builtin math_builtins[];
extern const struct builtin choose_builtins[];
extern const struct builtin encode_builtins[];
extern const struct builtin membership_builtins[];
extern const struct builtin text_builtins[];
extern const struct builtin regexp_builtins[];
extern const struct builtin time_builtins[];
extern const struct builtin calendar_builtins[];
extern const struct builtin clock_builtins[];
extern const struct builtin shape_builtins[];
extern const struct builtin tolist_builtins[];
extern const struct builtin concatenate_builtins[];
extern const struct builtin pad_builtins[];
extern const struct builtin take_along_builtins[];
extern const struct builtin reduce_builtins[];
extern const struct builtin quantile_builtins[];
extern const struct builtin table_builtins[];
extern const struct builtin sort_builtins[];
extern const struct builtin topk_builtins[];
extern const struct builtin count_builtins[];
extern const struct builtin bins_builtins[];
extern const struct builtin group_by_builtins[];
extern const struct builtin paired_aggregate_builtins[];
extern const struct builtin join_builtins[];
extern const struct builtin window_builtins[];
extern const struct builtin window_function_builtins[];
extern const struct builtin matmul_builtins[];
extern const struct builtin einsum_builtins[];
extern const struct builtin rowwise_builtins[];
extern const struct builtin attention_builtins[];
extern const struct builtin distance_builtins[];
extern const struct builtin conv_builtins[];
extern const struct builtin pool_builtins[];
extern const struct builtin gradient_builtins[];
extern const struct builtin image_builtins[];
extern const struct builtin render_builtins[];
extern const struct builtin local_memory_builtins[];

/* All of them, ending with NULL, in the order in which users see them listed. */
extern const struct builtin *const builtin_families[];
