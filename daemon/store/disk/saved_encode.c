/* Writes the description in a saved file's head. */
#include <string.h>

#include "store/disk/saved_codes.h"
#include "store/disk/saved_value.h"

static void put_number(struct text *out, uint64_t number)
{
    text_append(out, &number, sizeof(number));
}

static void put_text(struct text *out, const char *text)
{
    size_t size_bytes = strlen(text) + 1;
    put_number(out, size_bytes);
    text_append(out, text, size_bytes);
}

static void put_array(struct text *out, const struct array *array)
{
    put_number(out, array->dtype.id);
    put_number(out, array->valid.buffer != NULL);
    put_number(out, (uint64_t)array->shape.rank);
    for (int axis = 0; axis < array->shape.rank; axis++)
        put_number(out, (uint64_t)array->shape.dims[axis]);
    if (array->dtype.id == TYPE_DECIMAL) {
        put_number(out, array->dtype.precision);
        put_number(out, array->dtype.scale);
    }
    if (array->dtype.id != TYPE_STR)
        return;
    put_number(out, (uint64_t)array->dictionary->facts.count);
    put_number(out, array->dictionary->facts.size_bytes);
}

static enum saved_kind kind_of_arrays(const struct value *value)
{
    if (value->kind == VALUE_TABLE)
        return SAVED_TABLE;
    if (value->kind == VALUE_MODEL)
        return SAVED_MODEL;
    if (value->number.known)
        return SAVED_NUMBER;
    return value->number.is_list ? SAVED_LIST : SAVED_ARRAY;
}

static void put_arrays(struct text *out, const struct value *value)
{
    put_number(out, kind_of_arrays(value));
    put_text(out, value_device(value) ? device_info(value_device(value))->name : "");
    if (value->kind != VALUE_ARRAY)
        put_number(out, (uint64_t)value->n_columns);
    else
        put_array(out, &value->array);
    for (int i = 0; i < value->n_columns; i++) {
        put_text(out, value->columns[i].name);
        put_array(out, &value->columns[i].array);
    }
    if (value->number.known)
        put_number(out, value->number.value.u);
    if (value->model)
        put_text(out, value->model->source->text);
}

static void put_kernel(struct text *out, const struct user_kernel *kernel)
{
    const struct user_program *program = kernel->program;
    put_number(out, SAVED_KERNEL);
    put_text(out, program->source);
    put_number(out, (uint64_t)program->n_defines);
    for (int i = 0; i < program->n_defines; i++)
        put_text(out, program->defines[i]);
    put_text(out, kernel->name);
    put_number(out, (uint64_t)kernel->n_params);
    for (int i = 0; i < kernel->n_params; i++) {
        const struct user_param *param = &kernel->params[i];
        put_text(out, param->name);
        put_number(out, param->kind);
        put_number(out, param->type);
        put_number(out, (uint64_t)param->width);
    }
}

void saved_value_encode(struct value *value, struct text *description)
{
    if (value->kind == VALUE_KERNEL) {
        put_kernel(description, value->kernel);
    } else if (value->kind == VALUE_FUNCTION) {
        put_number(description, SAVED_PIPELINE);
        put_text(description, value->script->text);
    } else {
        put_arrays(description, value);
    }
}

uint64_t saved_value_contents_bytes(struct value *value)
{
    uint64_t size_bytes = 0;
    for (int i = 0; i < value_array_count(value); i++)
        size_bytes += array_size_bytes(value_array_at(value, i));
    return size_bytes;
}
