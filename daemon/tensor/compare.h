/* Comparing tensors. Integers compare by value even where no type holds both. */
#pragma once

#include "tensor/tensor.h"

/* `op` is one of OP_EQ to OP_LE. The result is null where either operand is. `what` names the
 * operation in an error. */
struct tensor tensors_compare(struct graph *g, enum op op, struct tensor a, struct tensor b,
                              const char *what);
