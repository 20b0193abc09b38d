/* Graphs and functions as statements: a `let` for each node, in the file's order. A local function
 * is written out at each call, since its attributes may differ. */
#pragma once

#include "formats/onnx/operand.h"

gpuc_status graph_bind_initializers(struct import *import, const Onnx__Graph *graph,
                                    struct scope *scope);
gpuc_status nodes_write(struct import *import, Onnx__Node *const *nodes, size_t count,
                        struct scope *scope);
/* The version of ONNX's own operators among `opsets`, or `fallback`. */
int64_t opset_choose(struct import *import, Onnx__Opset *const *opsets, size_t count,
                     int64_t fallback);

/* Whether the call is an If, a Loop or a Scan. */
bool control_takes(const struct call *call);
gpuc_status control_write(struct import *import, const struct call *call);
