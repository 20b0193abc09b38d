/* Means, medians and the like of decimals and durations, which are worked out in f64. */
#pragma once

#include "tensor/tensor.h"

/* `x` as a plain tensor. Fails for a type that is no quantity. */
struct tensor statistic_input(struct graph *g, struct tensor x, const char *what);
/* A statistic that is in the units of its input, which had the type `dtype`. */
struct tensor statistic_output(struct graph *g, struct tensor result, struct dtype dtype);
