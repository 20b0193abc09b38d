/* Graphs and functions as statements: a `let` for each node, in the file's order. A local function
 * is written out at each call, since its attributes may differ. */
#pragma once

#include "formats/onnx/operand.h"

/* Before any node is written, so that calls find their functions quickly. */
void functions_sort(const Onnx__Model *model);
gpuc_status graph_bind_initializers(struct onnx_import *import, const Onnx__Graph *graph,
                                    struct onnx_scope *scope);
gpuc_status nodes_write(struct onnx_import *import, Onnx__Node *const *nodes, size_t count,
                        struct onnx_scope *scope);
/* The version of ONNX's own operators among `opsets`, or `fallback`. */
int64_t opset_choose(struct onnx_import *import, Onnx__Opset *const *opsets, size_t count,
                     int64_t fallback);

/* Whether the call is an If, a Loop or a Scan. */
bool control_takes(const struct onnx_call *call);
gpuc_status control_write(struct onnx_import *import, const struct onnx_call *call);
