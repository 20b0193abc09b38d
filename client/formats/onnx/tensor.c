#include "formats/onnx/tensor.h"

#include <inttypes.h>
#include <math.h>

#include "formats/element.h"
#include "formats/number_text.h"

#define MAX_ELEMENTS (INT64_C(1) << 47)

enum {
    ONNX_FLOAT16 = 10,
    ONNX_BFLOAT16 = 16,
};

static const struct {
    gpuc_type type;
    const char *lacking;
} types[] = {
    [1] = {GPUC_F32},
    {GPUC_U8},
    {GPUC_I8},
    {GPUC_U16},
    {GPUC_I16},
    {GPUC_I32},
    {GPUC_I64},
    {.lacking = "string"},
    {GPUC_BOOL},
    {GPUC_F16},
    {GPUC_F64},
    {GPUC_U32},
    {GPUC_U64},
    {.lacking = "complex64"},
    {.lacking = "complex128"},
    {GPUC_BF16},
    {.lacking = "float8e4m3fn"},
    {.lacking = "float8e4m3fnuz"},
    {.lacking = "float8e5m2"},
    {.lacking = "float8e5m2fnuz"},
    {.lacking = "uint4"},
    {.lacking = "int4"},
    {.lacking = "float4e2m1"},
    {.lacking = "float8e8m0"},
    {.lacking = "uint2"},
    {.lacking = "int2"},
    {.lacking = "float6e2m3"},
    {.lacking = "float6e3m2"},
};

gpuc_type onnx_type(struct onnx_import *import, int64_t code)
{
    if (code < 1 || code >= (int64_t)ARRAY_LEN(types)) {
        import_lack(import, "the type numbered %" PRId64, code);
        return GPUC_TYPE_NONE;
    }
    if (types[code].lacking)
        import_lack(import, "the type %s", types[code].lacking);
    return types[code].type;
}

static gpuc_status read_shape(struct onnx_import *import, const Onnx__Tensor *tensor,
                              gpuc_array *array)
{
    int64_t bound = 1;
    array->rank = (int)tensor->n_dims;
    for (int axis = 0; axis < array->rank; axis++) {
        int64_t size = array->shape[axis] = tensor->dims[axis];
        if (size < 0 || __builtin_mul_overflow(bound, size ? size : 1, &bound) ||
            bound > MAX_ELEMENTS)
            return FAIL_DAMAGED(import, "the tensor '%s' has an impossible shape",
                                SHOWN(tensor->name));
    }
    return GPUC_OK;
}

/* The field in which a tensor that is not raw has its elements, packed in place to their size. */
static ProtobufCBinaryData typed_contents(const Onnx__Tensor *tensor, gpuc_type type)
{
    size_t count = tensor->n_int32s, held_bytes = sizeof(int32_t), size = gpuc_type_size(type);
    void *elements = tensor->int32s;
    if (type == GPUC_F32)
        return (ProtobufCBinaryData){tensor->n_floats * size, (uint8_t *)tensor->floats};
    if (type == GPUC_F64)
        return (ProtobufCBinaryData){tensor->n_doubles * size, (uint8_t *)tensor->doubles};
    if (type == GPUC_I64)
        return (ProtobufCBinaryData){tensor->n_int64s * size, (uint8_t *)tensor->int64s};
    if (type == GPUC_U32 || type == GPUC_U64) {
        count = tensor->n_uint64s;
        held_bytes = sizeof(uint64_t);
        elements = tensor->uint64s;
    }
    for (int64_t i = 0; i < (int64_t)count; i++)
        element_store(elements, size, i, element_load(elements, held_bytes, i));
    return (ProtobufCBinaryData){count * size, elements};
}

gpuc_status tensor_read(struct onnx_import *import, Onnx__Tensor *tensor, gpuc_array *array)
{
    *array = (gpuc_array){.type = onnx_type(import, tensor->type)};
    if (tensor->n_dims > GPUC_MAX_RANK)
        import_lack(import, "tensors of more than %d axes", GPUC_MAX_RANK);
    if (array->type == GPUC_TYPE_NONE || tensor->n_dims > GPUC_MAX_RANK) {
        *array = (gpuc_array){.type = GPUC_F32, .rank = 1};
        return GPUC_OK;
    }
    TRY(read_shape(import, tensor, array));
    size_t size_bytes = (size_t)gpuc_array_count(array) * gpuc_type_size(array->type);
    if (tensor->is_external) {
        TRY(external_read(import, tensor, size_bytes, &tensor->raw.data));
        tensor->raw.len = size_bytes;
    } else if (!tensor->has_raw) {
        tensor->raw = typed_contents(tensor, array->type);
    }
    tensor->is_external = false;
    tensor->has_raw = true;
    if (tensor->raw.len != size_bytes)
        return FAIL_DAMAGED(import, "the tensor '%s' has %zu bytes where its shape needs %zu",
                            SHOWN(tensor->name), tensor->raw.len, size_bytes);
    array->data = tensor->raw.data;
    return GPUC_OK;
}

uint64_t float_convert(const struct onnx_import *import, float value)
{
    /* Nearly every weight is a normal f16, and needs only rounding and another exponent bias. */
    if (import->float_type == GPUC_F16 && fabsf(value) >= 0x1p-14F && fabsf(value) < 0x1p15F) {
        uint32_t bits;
        memcpy(&bits, &value, sizeof(bits));
        uint32_t rounded = ((bits & INT32_MAX) + 0xFFF + (bits >> 13 & 1)) >> 13;
        return (bits >> 16 & 0x8000) | (rounded - ((127 - 15) << 10));
    }
    float largest = import->float_type == GPUC_F16 ? 0x1.ffcp15F : 0x1.fep127F;
    return float_bits(import->float_type, isfinite(value) && fabsf(value) > largest
                                              ? copysignf(largest, value)
                                              : value);
}

gpuc_status tensor_read_converted(struct onnx_import *import, Onnx__Tensor *tensor,
                                  gpuc_array *array)
{
    TRY(tensor_read(import, tensor, array));
    if (tensor->type != ONNX_FLOAT || import->float_type == GPUC_F32)
        return GPUC_OK;
    int64_t count = gpuc_array_count(array);
    for (int64_t i = 0; i < count; i++) {
        float value;
        memcpy(&value, tensor->raw.data + (size_t)i * sizeof(value), sizeof(value));
        element_store(tensor->raw.data, sizeof(uint16_t), i, float_convert(import, value));
    }
    tensor->type = import->float_type == GPUC_F16 ? ONNX_FLOAT16 : ONNX_BFLOAT16;
    tensor->raw.len /= 2;
    array->type = import->float_type;
    return GPUC_OK;
}
