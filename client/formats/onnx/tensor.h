/* ONNX's element types, and the contents of its tensors. */
#pragma once

#include "formats/onnx/import.h"

enum {
    ONNX_FLOAT = 1,
    ONNX_INT64 = 7,
};

/* Notes a type that gpuc lacks, and gives GPUC_TYPE_NONE. */
gpuc_type onnx_type(struct onnx_import *import, int64_t code);

/* Checks the tensor, and brings its contents into memory if they are in another file. A tensor that
 * gpuc cannot hold is noted, and gives an empty array. */
gpuc_status tensor_read(struct onnx_import *import, Onnx__Tensor *tensor, gpuc_array *array);
/* The same, but f32 elements are first changed in place to the model's float type. */
gpuc_status tensor_read_converted(struct onnx_import *import, Onnx__Tensor *tensor,
                                  gpuc_array *array);
/* The bits of an f32 in the model's float type. A finite number stays finite. */
uint64_t float_convert(const struct onnx_import *import, float value);

/* Reads the `size_bytes` of a tensor that lies in a file of the model's folder, or below it. */
gpuc_status external_read(struct onnx_import *import, const Onnx__Tensor *tensor, size_t size_bytes,
                          uint8_t **bytes);
