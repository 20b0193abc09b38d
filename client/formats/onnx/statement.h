/* A node of an operator that has a row, as a `let`. */
#pragma once

#include "formats/onnx/operand.h"
#include "formats/onnx/operators.h"

/* Binds its outputs. A node that repeats an earlier one gets no statement of its own: exporters
 * work out the same mask and sizes in every layer. */
gpuc_status statement_write(struct onnx_import *import, const struct onnx_operator *row,
                            const struct onnx_call *call);
