#include "value.h"

size_t value_room(const Gpuc__Value *message)
{
    size_t room = block_room(message->n_arrays * sizeof(gpuc_array)) +
                  block_text_room(message->name) + block_text_room(message->device) +
                  block_text_room(message->signature);
    for (size_t i = 0; i < message->n_arrays; i++)
        room += block_room(message->arrays[i]->name.len + 1);
    return room;
}

static gpuc_array describe_array(const Gpuc__Array *message)
{
    gpuc_array array = {.type = (gpuc_type)message->type,
                        .nullable = message->nullable,
                        .precision = (uint8_t)message->precision,
                        .scale = (uint8_t)message->scale};
    for (; (size_t)array.rank < message->n_shape && array.rank < GPUC_MAX_RANK; array.rank++)
        array.shape[array.rank] = message->shape[array.rank];
    return array;
}

gpuc_array *value_describe(gpuc_value *value, const Gpuc__Value *message,
                           struct result_block *block)
{
    gpuc_array *arrays = block_take(block, message->n_arrays * sizeof(*arrays));
    *value = (gpuc_value){(gpuc_kind)message->kind, message->n_arrays, arrays,
                          .size_bytes = message->size_bytes, .saved = (gpuc_saved)message->saved};
    if (message->is_model)
        value->kind = GPUC_MODEL;
    value->name = *message->name ? block_text(block, message->name) : NULL;
    value->device = block_text(block, message->device);
    value->signature = block_text(block, message->signature);
    for (size_t i = 0; i < message->n_arrays; i++) {
        const Gpuc__Array *array = message->arrays[i];
        arrays[i] = describe_array(array);
        if (value->kind == GPUC_TABLE)
            arrays[i].name = block_copy(block, array->name.data, array->name.len);
    }
    return arrays;
}

gpuc_value *value_list_new(Gpuc__Value *const *messages, size_t count)
{
    size_t room = block_room(count * sizeof(gpuc_value));
    for (size_t i = 0; i < count; i++)
        room += value_room(messages[i]);
    struct result_block block = {malloc(room + 1)};
    if (!block.next)
        return NULL;
    gpuc_value *values = block_take(&block, count * sizeof(*values));
    for (size_t i = 0; i < count; i++)
        value_describe(&values[i], messages[i], &block);
    return values;
}

int64_t gpuc_array_count(const gpuc_array *array)
{
    uint64_t count = 1;
    for (int axis = 0; axis < array->rank && axis < GPUC_MAX_RANK; axis++)
        count *= (uint64_t)array->shape[axis];
    return (int64_t)count;
}

void gpuc_value_free(gpuc_value *value)
{
    if (value && value->release)
        value->release(value);
    else
        free(value);
}

void gpuc_list_free(void *list)
{
    free(list);
}
