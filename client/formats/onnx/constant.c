#include "formats/onnx/constant.h"

#include "formats/element.h"
#include "formats/number_text.h"
#include "formats/onnx/tensor.h"

enum {
    MOST_WRITTEN_INTEGERS = 64,
    MOST_WRITTEN_FLOATS = 8, /* a scale for each axis */
    NAME_BYTES = 16,
};

static bool is_small(const gpuc_array *array)
{
    int64_t count = gpuc_array_count(array);
    if (!type_is_float(array->type))
        return count <= MOST_WRITTEN_INTEGERS;
    return count <= (array->rank == 1 ? MOST_WRITTEN_FLOATS : 1);
}

gpuc_status constant_new(struct import *import, Onnx__Tensor *tensor, struct operand **operand)
{
    gpuc_array array;
    TRY(tensor_read(import, tensor, &array));
    *operand = import_alloc(import, 1, sizeof(**operand));
    if (!*operand)
        return GPUC_E_MEMORY;
    **operand = (struct operand){.constant = tensor, .is_data = !is_small(&array)};
    return GPUC_OK;
}

/* The tensor has a copy, since a function's attribute may serve again after it is converted. */
static gpuc_status from_numbers(struct import *import, int32_t type, const void *numbers,
                                const size_t *count, struct operand **operand)
{
    size_t size_bytes = (count ? *count : 1) * gpuc_type_size(onnx_type(import, type));
    Onnx__Tensor *tensor = import_alloc(import, 1, sizeof(*tensor) + sizeof(int64_t) + size_bytes);
    if (!tensor)
        return GPUC_E_MEMORY;
    onnx__tensor__init(tensor);
    tensor->type = type;
    tensor->n_dims = count != NULL;
    tensor->dims = (int64_t *)(tensor + 1);
    tensor->dims[0] = count ? (int64_t)*count : 1;
    tensor->has_raw = true;
    tensor->raw = (ProtobufCBinaryData){size_bytes, (uint8_t *)(tensor->dims + 1)};
    if (size_bytes)
        memcpy(tensor->raw.data, numbers, size_bytes);
    return constant_new(import, tensor, operand);
}

gpuc_status constant_from_call(struct import *import, const struct call *call,
                               struct operand **operand)
{
    const Onnx__Node *node = call->node;
    const Onnx__Attribute *value =
        node->n_attributes == 1 ? call_attribute(call, node->attributes[0]->name) : NULL;
    if (!value)
        return FAIL_DAMAGED(import, "a Constant does not have one value");
    if (value->tensor)
        return constant_new(import, value->tensor, operand);
    switch (value->kind) {
    case ONNX__ATTRIBUTE__KIND__FLOAT:
        return from_numbers(import, ONNX_FLOAT, &value->real, NULL, operand);
    case ONNX__ATTRIBUTE__KIND__FLOATS:
        return from_numbers(import, ONNX_FLOAT, value->reals, &value->n_reals, operand);
    case ONNX__ATTRIBUTE__KIND__INT:
        return from_numbers(import, ONNX_INT64, &value->integer, NULL, operand);
    case ONNX__ATTRIBUTE__KIND__INTS:
        return from_numbers(import, ONNX_INT64, value->integers, &value->n_integers, operand);
    default:
        import_lack(import, "Constant with %s", SHOWN(node->attributes[0]->name));
        *operand = NULL;
        return GPUC_OK;
    }
}

static void write_elements(struct import *import, const gpuc_array *array)
{
    fputs(array->rank ? "[" : "", import->out);
    for (int64_t i = 0; i < gpuc_array_count(array); i++) {
        char scratch[ELEMENT_MAX_BYTES];
        struct byte_span text = element_text(array, i, scratch);
        fprintf(import->out, "%s%.*s", i ? ", " : "", (int)text.size, text.bytes);
    }
    fputs(array->rank ? "]" : "", import->out);
}

static void write_array(struct import *import, gpuc_array array, bool as_data)
{
    uint16_t converted[MOST_WRITTEN_FLOATS];
    if (as_data && array.type == GPUC_F32 && import->float_type != GPUC_F32) {
        for (int64_t i = 0; i < gpuc_array_count(&array); i++)
            converted[i] = (uint16_t)float_convert(import, ((const float *)array.data)[i]);
        array.type = import->float_type;
        array.data = converted;
    }
    fputs(array.rank > 1 ? "reshape(array(" : "array(", import->out);
    write_elements(import, &array);
    fprintf(import->out, ", %s)", gpuc_type_name(array.type));
    if (array.rank > 1)
        fprintf(import->out, ", %s)", shape_label(&array).text);
}

gpuc_status constant_write(struct import *import, struct operand *operand, bool as_data)
{
    gpuc_array array;
    if (!operand->is_data) {
        TRY(tensor_read(import, operand->constant, &array));
        write_array(import, array, as_data);
        return GPUC_OK;
    }
    if (!operand->text) {
        int number;
        TRY(tensor_read_converted(import, operand->constant, &array));
        TRY(weight_add(import, &array, &number));
        operand->text = weight_at(import, number)->name;
    }
    fputs(operand->text, import->out);
    return GPUC_OK;
}

gpuc_status constant_write_plain(struct import *import, const struct operand *operand)
{
    gpuc_array array;
    TRY(tensor_read(import, operand->constant, &array));
    write_elements(import, &array);
    return GPUC_OK;
}

bool constant_number(const struct operand *operand, double *value)
{
    enum {
        ONNX_DOUBLE = 11
    };
    const Onnx__Tensor *tensor = operand ? operand->constant : NULL;
    if (!tensor || tensor->n_dims > 1 || (tensor->n_dims == 1 && tensor->dims[0] != 1))
        return false;
    const void *element = tensor->raw.data;
    if (tensor->type == ONNX_FLOAT)
        *value = *(const float *)element;
    else if (tensor->type == ONNX_DOUBLE)
        *value = *(const double *)element;
    else if (tensor->type == ONNX_INT64)
        *value = (double)*(const int64_t *)element;
    else
        return false;
    return true;
}

gpuc_status weight_add(struct import *import, const gpuc_array *array, int *number)
{
    char *name = import_alloc(import, NAME_BYTES, 1);
    if (!name)
        return GPUC_E_MEMORY;
    *number = (int)(import->weights.size / sizeof(*array));
    if (!buffer_append(&import->weights, array, sizeof(*array)))
        return FAIL_MEMORY(import->err);
    snprintf(name, NAME_BYTES, "w%d", *number);
    weight_at(import, *number)->name = name;
    return GPUC_OK;
}

gpuc_array *weight_at(const struct import *import, int number)
{
    return (gpuc_array *)import->weights.data + number;
}
