#include "formats/onnx/constant.h"

#include <stdlib.h>
#include <sys/param.h>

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

gpuc_status constant_new(struct onnx_import *import, Onnx__Tensor *tensor,
                         struct onnx_operand **operand)
{
    gpuc_array array;
    TRY(tensor_read(import, tensor, &array));
    *operand = import_alloc(import, 1, sizeof(**operand));
    if (!*operand)
        return GPUC_E_MEMORY;
    **operand = (struct onnx_operand){.constant = tensor, .is_data = !is_small(&array)};
    return GPUC_OK;
}

/* The tensor has a copy, since a function's attribute may serve again after it is converted. */
static gpuc_status from_numbers(struct onnx_import *import, int32_t type, const void *numbers,
                                const size_t *count, struct onnx_operand **operand)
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

gpuc_status constant_from_call(struct onnx_import *import, const struct onnx_call *call,
                               struct onnx_operand **operand)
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

static void write_elements(struct onnx_import *import, const gpuc_array *array)
{
    fputs(array->rank ? "[" : "", import->out);
    for (int64_t i = 0; i < gpuc_array_count(array); i++) {
        char scratch[ELEMENT_MAX_BYTES];
        struct byte_span text = element_text(array, i, scratch);
        fprintf(import->out, "%s%.*s", i ? ", " : "", (int)text.size, text.bytes);
    }
    fputs(array->rank ? "]" : "", import->out);
}

static void write_array(struct onnx_import *import, gpuc_array array, bool as_data)
{
    uint16_t converted[MOST_WRITTEN_FLOATS];
    if (as_data && array.type == GPUC_F32 && import->float_type != GPUC_F32) {
        for (int64_t i = 0; i < gpuc_array_count(&array); i++)
            converted[i] = (uint16_t)float_convert(import, ((const float *)array.data)[i]);
        array.type = import->float_type;
        array.data = converted;
    }
    /* One element is written as a scalar, which is a kernel's argument and needs no upload. */
    gpuc_array written = array;
    written.rank = gpuc_array_count(&array) == 1 ? 0 : array.rank;
    bool is_reshaped = array.rank > MIN(written.rank, 1);
    fputs(is_reshaped ? "reshape(array(" : "array(", import->out);
    write_elements(import, &written);
    fprintf(import->out, ", %s)", gpuc_type_name(array.type));
    if (is_reshaped)
        fprintf(import->out, ", %s)", shape_label(&array).text);
}

gpuc_status constant_write(struct onnx_import *import, struct onnx_operand *operand, bool as_data)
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

/* In place, a block at a time. */
static gpuc_status move_axis_last(struct onnx_import *import, gpuc_array *array, int axis)
{
    int64_t n_moved = array->shape[axis], n_later = array_extent(array, axis + 1, array->rank);
    size_t size = gpuc_type_size(array->type), block_bytes = (size_t)(n_moved * n_later) * size;
    char *before = malloc(block_bytes), *block = (char *)array->data;
    if (!before)
        return FAIL_MEMORY(import->err);
    for (int64_t i = array_extent(array, 0, axis); i > 0; i--, block += block_bytes) {
        memcpy(before, block, block_bytes);
        for (int64_t moved = 0; moved < n_moved; moved++)
            for (int64_t later = 0; later < n_later; later++)
                element_store(block, size, later * n_moved + moved,
                              element_load(before, size, moved * n_later + later));
    }
    free(before);
    memmove(&array->shape[axis], &array->shape[axis + 1],
            (size_t)(array->rank - axis - 1) * sizeof(int64_t));
    array->shape[array->rank - 1] = n_moved;
    return GPUC_OK;
}

gpuc_status constant_store_as_filters(struct onnx_import *import, struct onnx_operand *operand,
                                      int64_t groups)
{
    if (!operand->is_initializer || !operand->is_data || operand->text ||
        operand->constant->n_dims < 3)
        return GPUC_OK;
    gpuc_array array;
    int number;
    char *text = import_alloc(import, 2, NAME_BYTES);
    if (!text)
        return GPUC_E_MEMORY;
    TRY(tensor_read_converted(import, operand->constant, &array));
    int axis = array.shape[0] == groups && array.shape[1] == 1 ? 0 : 1;
    TRY(move_axis_last(import, &array, axis));
    TRY(weight_add(import, &array, &number));
    snprintf(text, (size_t)2 * NAME_BYTES, "moved(w%d, -1, %d)", number, axis);
    operand->text = text;
    return GPUC_OK;
}

gpuc_status constant_write_plain(struct onnx_import *import, const struct onnx_operand *operand)
{
    gpuc_array array;
    TRY(tensor_read(import, operand->constant, &array));
    write_elements(import, &array);
    return GPUC_OK;
}

bool constant_number(const struct onnx_operand *operand, double *value)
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

gpuc_status weight_add(struct onnx_import *import, const gpuc_array *array, int *number)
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

gpuc_array *weight_at(const struct onnx_import *import, int number)
{
    return (gpuc_array *)import->weights.data + number;
}
