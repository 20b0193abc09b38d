/* Products of one input with several matrices of weights, as attention's queries, keys and values
 * are, become one product with those side by side, and a slice of it for each.
 *
 * So a MatMul by a weight is written only where it is used, when its bias is known. The daemon
 * makes equal nodes once, so the slices share their product. */
#pragma once

#include "formats/onnx/operand.h"

/* Whether the call is such a MatMul. Its result is then an operand with no text. */
bool linear_defers(const struct onnx_call *call);
/* Whether `bias` could join the layer of `product`. */
bool linear_takes_bias(const struct onnx_operand *product, const struct onnx_operand *bias);
/* Writes the product, plus `bias` unless that is NULL. */
gpuc_status linear_write(struct onnx_import *import, const struct onnx_operand *product,
                         struct onnx_operand *bias);
/* Makes the layers' weights, once the whole text is written. */
gpuc_status linears_finish(struct onnx_import *import);
