/* Initializers and Constant nodes. A small one is written in the text, where tracing can use it as
 * a size. Any other becomes a weight when it is first used. */
#pragma once

#include "formats/onnx/operand.h"

gpuc_status constant_new(struct import *import, Onnx__Tensor *tensor, struct operand **operand);
/* Of a Constant node. Gives NULL for a kind that gpuc lacks. */
gpuc_status constant_from_call(struct import *import, const struct call *call,
                               struct operand **operand);

/* As an array. */
gpuc_status constant_write(struct import *import, struct operand *operand, bool as_data);
/* A small one as a plain number, or a flat list of them. */
gpuc_status constant_write_plain(struct import *import, const struct operand *operand);
/* Whether it is one f32, f64 or i64 with at most one axis, and that is `value`. */
bool constant_number(const struct operand *operand, double *value);

/* Gives its number. */
gpuc_status weight_add(struct import *import, const gpuc_array *array, int *number);
gpuc_array *weight_at(const struct import *import, int number);
