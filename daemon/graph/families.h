/* The tables of built-in functions, one for each family's file. */
#pragma once

#include "graph/builtin.h"

extern const struct builtin create_builtins[];
extern const struct builtin random_builtins[];
extern const struct builtin elementwise_builtins[];
extern const struct builtin shape_builtins[];
extern const struct builtin reduce_builtins[];
extern const struct builtin matmul_builtins[];
extern const struct builtin image_builtins[];
