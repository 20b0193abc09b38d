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
    gpuc_array array = {.type = (gpuc_type)message->type, .nullable = message->nullable};
    for (; (size_t)array.rank < message->n_shape && array.rank < GPUC_MAX_RANK; array.rank++)
        array.shape[array.rank] = message->shape[array.rank];
    return array;
}

gpuc_array *value_describe(gpuc_value *value, const Gpuc__Value *message, struct block *block)
{
    gpuc_array *arrays = block_take(block, message->n_arrays * sizeof(*arrays));
    *value = (gpuc_value){(gpuc_kind)message->kind, message->n_arrays, arrays,
                          .size_bytes = message->size_bytes, .saved = (gpuc_saved)message->saved};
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
    struct block block = {malloc(room + 1)};
    if (!block.next)
        return NULL;
    gpuc_value *values = block_take(&block, count * sizeof(*values));
    for (size_t i = 0; i < count; i++)
        value_describe(&values[i], messages[i], &block);
    return values;
}

void value_list_clear(gpuc_value **values, size_t *count)
{
    if (values)
        *values = NULL;
    if (count)
        *count = 0;
}

gpuc_status value_list_call(gpuc_connection *conn, Gpuc__Request *request, gpuc_value **values,
                            size_t *count, gpuc_error *err)
{
    value_list_clear(values, count);
    gpuc_job *job;
    TRY(connection_call(conn, request, &job, err));
    size_t n_values = job->reply->n_values;
    if (values)
        *values = value_list_new(job->reply->values, n_values);
    gpuc_job_free(job);
    if (values && !*values)
        return FAIL_MEMORY(err);
    if (count)
        *count = n_values;
    return GPUC_OK;
}
