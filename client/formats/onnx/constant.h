/* Initializers and Constant nodes. A small one is written in the text, where tracing can use it as
 * a size. Any other becomes a weight when it is first used. */
#pragma once

#include "formats/onnx/operand.h"

gpuc_status constant_new(struct onnx_import *import, Onnx__Tensor *tensor,
                         struct onnx_operand **operand);
/* Of a Constant node. Gives NULL for a kind that gpuc lacks. */
gpuc_status constant_from_call(struct onnx_import *import, const struct onnx_call *call,
                               struct onnx_operand **operand);

/* As an array. */
gpuc_status constant_write(struct onnx_import *import, struct onnx_operand *operand, bool as_data);
/* If it is a weight that nothing has used yet, stores it as a convolution reads it fastest: with
 * axis 1 last, or axis 0 if it is depthwise. It is still written as the same array. */
gpuc_status constant_store_as_filters(struct onnx_import *import, struct onnx_operand *operand,
                                      int64_t groups);
/* A small one as a plain number, or a flat list of them. */
gpuc_status constant_write_plain(struct onnx_import *import, const struct onnx_operand *operand);
/* Whether it is one f32, f64 or i64 with at most one axis, and that is `value`. */
bool constant_number(const struct onnx_operand *operand, double *value);

/* Gives its number. */
gpuc_status weight_add(struct onnx_import *import, const gpuc_array *array, int *number);
gpuc_array *weight_at(const struct onnx_import *import, int number);
