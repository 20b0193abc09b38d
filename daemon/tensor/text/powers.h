/* The powers of ten with which floats are read and written. */
#pragma once

#include "ir/node.h"

/* The table of kernels/text/float_bits.h. */
struct node *text_powers_of_ten(struct graph *g);
