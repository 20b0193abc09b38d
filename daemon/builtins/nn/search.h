/* The nearest rows to each of many queries, without holding all their scores. */
#pragma once

#include "tensor/tensor.h"

/* Gives top_k's table, if `scores` are those of cosine or l2 and such a search pays. */
bool search_top_k(struct graph *g, struct tensor scores, int64_t k, bool largest,
                  struct table *best);
