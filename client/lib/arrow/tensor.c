#include "tensor.h"

#include "metadata.h"

/* Reads the axes in the order in which they are stored. */
static bool read_shape(struct arrow_tensor *tensor, const cJSON *shape)
{
    tensor->n_elements = 1;
    for (int i = tensor->rank - 1; i >= 0; i--) {
        tensor->strides[i] = tensor->n_elements;
        if (!arrow_json_integer(cJSON_GetArrayItem(shape, i), &tensor->shape[i]) ||
            tensor->shape[i] < 0 ||
            __builtin_mul_overflow(tensor->n_elements, tensor->shape[i], &tensor->n_elements))
            return false;
    }
    return cJSON_IsArray(shape);
}

/* Axis i is the stored axis permutation[i]. */
static bool permute(struct arrow_tensor *tensor, const cJSON *permutation)
{
    if (!permutation || cJSON_IsNull(permutation))
        return true;
    const struct arrow_tensor stored = *tensor;
    bool is_taken[GPUC_MAX_RANK] = {0};
    for (int i = 0; i < tensor->rank; i++) {
        int64_t axis;
        if (!arrow_json_integer(cJSON_GetArrayItem(permutation, i), &axis) || axis < 0 ||
            axis >= tensor->rank || is_taken[axis])
            return false;
        is_taken[axis] = true;
        tensor->shape[i] = stored.shape[axis];
        tensor->strides[i] = stored.strides[axis];
        tensor->is_permuted |= axis != i;
    }
    return cJSON_GetArraySize(permutation) == tensor->rank;
}

static gpuc_status read_axes(struct arrow_tensor *tensor, const struct arrow_type *type,
                             const cJSON *json, gpuc_error *err)
{
    const cJSON *shape = cJSON_GetObjectItem(json, "shape");
    tensor->rank = cJSON_GetArraySize(shape);
    tensor->has_axis_names = cJSON_GetArraySize(cJSON_GetObjectItem(json, "dim_names")) > 0;
    if (tensor->rank > GPUC_MAX_RANK - type->n_lists)
        return FAIL(
            err, GPUC_E_SHAPE,
            "its tensors make more than %d axes; GPUC_ARROW_IGNORE_METADATA loads them flat",
            GPUC_MAX_RANK);
    if (!read_shape(tensor, shape) || tensor->n_elements != type->lists[type->n_lists - 1].size ||
        !permute(tensor, cJSON_GetObjectItem(json, "permutation")))
        return FAIL(
            err, GPUC_E_INVALID,
            "the shape of its tensors is malformed; GPUC_ARROW_IGNORE_METADATA loads them flat");
    return GPUC_OK;
}

gpuc_status arrow_tensor_parse(struct arrow_tensor *tensor, const struct arrow_type *type,
                               const struct ArrowSchema *schema, gpuc_error *err)
{
    for (int i = 1; i < type->n_lists; i++)
        schema = schema->children[0];
    if (type->n_lists == type->n_measured ||
        !arrow_text_is(arrow_extension_name(schema), "arrow.fixed_shape_tensor"))
        return GPUC_OK;
    tensor->schema = schema;
    struct arrow_text text = arrow_metadata_find(schema, "ARROW:extension:metadata");
    cJSON *json = cJSON_ParseWithLength(text.bytes, (size_t)text.size);
    gpuc_status status = read_axes(tensor, type, json, err);
    cJSON_Delete(json);
    return status;
}

int64_t arrow_tensor_locate(const struct arrow_tensor *tensor, int64_t position)
{
    int64_t within = 0;
    for (int i = tensor->rank - 1; i >= 0; i--) {
        within += position % tensor->shape[i] * tensor->strides[i];
        position /= tensor->shape[i];
    }
    return position * tensor->n_elements + within;
}
