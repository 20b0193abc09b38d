/* What matrix products share with einsum, attention and convolutions. */
#pragma once

#include "tensor/object.h"

/* The type in which products of a number type are made and added up. */
enum type product_working_type(enum type type);
/* Multiplies nodes of one plain type, broadcast together, and adds up along `axes` as a matrix
 * product would: integers wrap, f16 and bf16 work in f32, and bools are and-ed, then or-ed. */
struct node *node_sum_products(struct graph *g, struct node *a, struct node *b, unsigned axes);
/* The product of nodes of one plain type and at least two axes, whose batches broadcast. */
struct node *node_multiply(struct graph *g, struct node *a, struct node *b,
                           enum precision precision);
enum precision object_to_precision(struct graph *g, struct object object);
/* The settled data of a plain tensor. Fails if it can have nulls. */
struct node *tensor_require_dense(struct graph *g, struct tensor x, const char *what);

/* A matrix is the last two axes of a node, and those before them are its batches. */
struct shape matrix_batches(const struct node *x);
struct shape matrix_shape(struct shape batches, int64_t rows, int64_t columns);
struct node *broadcast_batches(struct graph *g, struct node *x, struct shape batches);
