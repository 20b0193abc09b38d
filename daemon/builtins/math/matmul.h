/* The sum of products, which matrix-vector products and convolutions share. */
#pragma once

#include "ir/primitives.h"

/* The type in which products of a number type are made and added up. */
enum type product_working_type(enum type type);
/* Multiplies nodes of one plain type, broadcast together, and adds up along `axes` as a matrix
 * product would: integers wrap, f16 and bf16 work in f32, and bools are and-ed, then or-ed. */
struct node *node_sum_products(struct graph *g, struct node *a, struct node *b, unsigned axes);
