/* The model's inputs as parameters, and its outputs as results. Each keeps its name, as far as the
 * language allows. */
#pragma once

#include "formats/onnx/operand.h"

/* Writes the function around the model's graph. */
gpuc_status signature_write_model(struct onnx_import *import, struct onnx_scope *scope);
