#include "formats/onnx/linear.h"

#include <inttypes.h>

#include "formats/onnx/constant.h"
#include "formats/onnx/tensor.h"

struct linear_part {
    gpuc_array matrix, bias; /* the bias may have no data */
    int64_t column;
    struct linear_part *next;
};

struct linear {
    int matrix, bias; /* the weights' numbers */
    int64_t n_columns;
    struct linear_part *parts;
    struct linear *next;
};

static bool is_weight(const struct onnx_operand *operand, size_t rank)
{
    return operand && operand->constant && operand->is_data && operand->constant->n_dims == rank;
}

bool linear_defers(const struct onnx_call *call)
{
    const Onnx__Node *node = call->node;
    return call_is(call, "MatMul") && node->n_inputs == 2 && node->n_outputs == 1 &&
           node->n_attributes == 0 && call->inputs[0] && !call->inputs[0]->constant &&
           call->inputs[0]->text && is_weight(call->inputs[1], 2);
}

bool linear_takes_bias(const struct onnx_operand *product, const struct onnx_operand *bias)
{
    return product && !product->text && !product->constant && is_weight(bias, 1) &&
           bias->constant->dims[0] == product->maker->inputs[1]->constant->dims[1];
}

static gpuc_status linear_new(struct onnx_import *import, struct linear **linear)
{
    struct linear *made = import_alloc(import, 1, sizeof(*made));
    if (!made)
        return GPUC_E_MEMORY;
    TRY(weight_add(import, &(gpuc_array){0}, &made->matrix));
    TRY(weight_add(import, &(gpuc_array){0}, &made->bias));
    made->next = import->linears;
    *linear = import->linears = made;
    return GPUC_OK;
}

/* Leaves a weight that does not fit the input's layer without one. */
static gpuc_status join(struct onnx_import *import, struct onnx_operand *input,
                        struct onnx_operand *weight, const struct onnx_operand *bias)
{
    struct linear_part *part = import_alloc(import, 1, sizeof(*part));
    if (!part)
        return GPUC_E_MEMORY;
    TRY(tensor_read_converted(import, weight->constant, &part->matrix));
    if (bias)
        TRY(tensor_read_converted(import, bias->constant, &part->bias));
    const gpuc_array *first = input->linear ? &input->linear->parts->matrix : &part->matrix;
    if (first->type != part->matrix.type || first->shape[0] != part->matrix.shape[0] ||
        (bias && part->bias.type != first->type))
        return GPUC_OK;
    if (!input->linear)
        TRY(linear_new(import, &input->linear));
    struct linear *linear = weight->linear = input->linear;
    weight->bias = bias;
    weight->column = part->column = linear->n_columns;
    linear->n_columns += part->matrix.shape[1];
    part->next = linear->parts;
    linear->parts = part;
    return GPUC_OK;
}

gpuc_status linear_write(struct onnx_import *import, const struct onnx_operand *product,
                         struct onnx_operand *bias)
{
    struct onnx_operand *input = product->maker->inputs[0], *weight = product->maker->inputs[1];
    if (!weight->linear && !weight->text)
        TRY(join(import, input, weight, bias));
    fputs("Linear(", import->out);
    TRY(operand_write(import, input, true));
    if (weight->linear && weight->bias == bias) {
        fprintf(import->out, ", w%d, w%d)[..., %" PRId64 ":%" PRId64 "]", weight->linear->matrix,
                weight->linear->bias, weight->column, weight->column + weight->constant->dims[1]);
        return GPUC_OK;
    }
    fputs(", ", import->out);
    TRY(constant_write(import, weight, true));
    fputs(bias ? ", " : "", import->out);
    if (bias)
        TRY(constant_write(import, bias, true));
    fputs(")", import->out);
    return GPUC_OK;
}

/* Fills in `whole`, whose last axis has the parts' matrices, or their biases, side by side. */
static gpuc_status concatenate(struct onnx_import *import, const struct linear *linear,
                               bool of_biases, gpuc_array *whole)
{
    const struct linear_part *part = linear->parts;
    const gpuc_array *first = of_biases ? &part->bias : &part->matrix;
    size_t size = gpuc_type_size(whole->type), row_bytes = (size_t)linear->n_columns * size;
    size_t n_rows = of_biases ? 1 : (size_t)whole->shape[0];
    whole->shape[whole->rank - 1] = linear->n_columns;
    char *data = part->next ? import_alloc(import, n_rows, row_bytes) : NULL;
    whole->data = part->next ? data : first->data;
    for (; data && part; part = part->next) {
        const char *from = of_biases ? part->bias.data : part->matrix.data;
        size_t part_bytes = (size_t)part->matrix.shape[1] * size;
        for (size_t row = 0; from && row < n_rows; row++)
            memcpy(data + row * row_bytes + (size_t)part->column * size, from + row * part_bytes,
                   part_bytes);
    }
    return whole->data ? GPUC_OK : GPUC_E_MEMORY;
}

gpuc_status linears_finish(struct onnx_import *import)
{
    for (const struct linear *linear = import->linears; linear; linear = linear->next) {
        const gpuc_array *first = &linear->parts->matrix;
        gpuc_array *matrix = weight_at(import, linear->matrix);
        gpuc_array *bias = weight_at(import, linear->bias);
        *matrix = (gpuc_array){matrix->name, first->type, 2, {first->shape[0]}};
        *bias = (gpuc_array){bias->name, first->type, 1};
        bool has_bias = false;
        for (const struct linear_part *part = linear->parts; part; part = part->next)
            has_bias |= part->bias.data != NULL;
        TRY(concatenate(import, linear, false, matrix));
        if (has_bias)
            TRY(concatenate(import, linear, true, bias));
    }
    return GPUC_OK;
}
