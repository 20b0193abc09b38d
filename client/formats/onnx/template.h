/* Filling in an operator's row (operators.h) with the parts of a node. */
#pragma once

#include "formats/onnx/operand.h"
#include "formats/onnx/operators.h"

/* Notes each part of the node that the row does not provide for. */
void template_check(struct onnx_import *import, const struct onnx_operator *row,
                    const struct onnx_call *call);
gpuc_status template_write(struct onnx_import *import, const char *text,
                           const struct onnx_call *call);
