#include "store/value.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "store/host_account.h"

enum {
    BUFFER_RECORDS_BYTES = 512 /* about what a device keeps on the host for an array */
};

static bool view_init(struct view *view, struct device *device, enum type type,
                      const struct shape *shape)
{
    view->layout = layout_contiguous(shape);
    view->buffer = buffer_new(device, (uint64_t)shape_count(shape) * type_size(type));
    return view->buffer != NULL;
}

enum status array_init(struct array *array, struct device *device, struct dtype dtype,
                       const struct shape *shape, bool nullable, struct error *err)
{
    *array = (struct array){0};
    TRY(shape_check(shape, err));
    *array = (struct array){dtype, *shape};
    bool made = !nullable || view_init(&array->valid, device, TYPE_BOOL, shape);
    for (int plane = 0; made && plane < dtype_plane_count(dtype); plane++)
        made = view_init(&array->planes[plane], device, dtype_plane_type(dtype, plane), shape);
    if (made)
        return OK;
    array_fini(array);
    return FAIL_MEMORY(err);
}

struct array array_share(const struct array *array)
{
    for (int plane = 0; plane < dtype_plane_count(array->dtype); plane++)
        buffer_ref(array->planes[plane].buffer);
    if (array->valid.buffer)
        buffer_ref(array->valid.buffer);
    dictionary_ref(array->dictionary);
    return *array;
}

void array_fini(struct array *array)
{
    for (int plane = 0; plane < dtype_plane_count(array->dtype); plane++)
        buffer_unref(array->planes[plane].buffer);
    buffer_unref(array->valid.buffer);
    dictionary_unref(array->dictionary);
    *array = (struct array){0};
}

uint64_t array_size_bytes(const struct array *array)
{
    size_t element_bytes = dtype_size(array->dtype) + (array->valid.buffer != NULL);
    return (uint64_t)shape_count(&array->shape) * element_bytes +
           (array->dictionary ? dictionary_size_bytes(array->dictionary->facts) : 0);
}

struct value *value_new(enum value_kind kind, int n_columns)
{
    static _Atomic uint64_t last_id;
    struct value *value = calloc_small(sizeof(*value) + (size_t)n_columns * sizeof(struct column));
    if (!value)
        return NULL;
    value->refs = 1;
    value->kind = kind;
    value->id = ++last_id;
    value->n_columns = n_columns;
    value->columns = (struct column *)(value + 1);
    return value;
}

struct value *value_ref(struct value *value)
{
    if (value)
        value->refs++;
    return value;
}

void value_unref(struct value *value)
{
    if (!value || --value->refs > 0)
        return;
    array_fini(&value->array);
    for (int i = 0; i < value->n_columns; i++) {
        free(value->columns[i].name);
        array_fini(&value->columns[i].array);
    }
    script_unref(value->script);
    model_unref(value->model);
    if (value->kernel)
        user_program_unref(value->kernel->program);
    saved_copy_unref(value->unloaded);
    host_account_refund(value->charged_bytes);
    free(value);
}

static uint64_t footprint(const struct value *value)
{
    uint64_t size_bytes =
        sizeof(*value) + (uint64_t)value_array_count(value) * BUFFER_RECORDS_BYTES;
    for (int i = 0; i < value->n_columns; i++)
        size_bytes += sizeof(struct column) + strlen(value->columns[i].name);
    if (value->script)
        size_bytes += value->script->arena.total_bytes;
    if (value->kernel) /* a program's kernels share it */
        size_bytes += user_program_size_bytes(value->kernel->program) /
                      (uint64_t)value->kernel->program->n_kernels;
    return size_bytes + model_size_bytes(value->model);
}

enum status value_charge(struct value *value, struct error *err)
{
    if (!value || value->charged_bytes)
        return OK;
    uint64_t size_bytes = footprint(value);
    TRY(host_account_take(size_bytes, value_kind_phrase(value->kind), err));
    value->charged_bytes = size_bytes;
    return OK;
}

int value_array_count(const struct value *value)
{
    return value->kind == VALUE_ARRAY ? 1 : value->n_columns;
}

struct array *value_array_at(struct value *value, int index)
{
    return value->kind == VALUE_ARRAY ? &value->array : &value->columns[index].array;
}

struct device *value_device(const struct value *value)
{
    const struct array *array = value->n_columns ? &value->columns[0].array : &value->array;
    return array->planes[0].buffer ? array->planes[0].buffer->device : NULL;
}

const char *value_kind_phrase(enum value_kind kind)
{
    static const char *const phrases[] = {
        [VALUE_ARRAY] = "an array",
        [VALUE_TABLE] = "a table",
        [VALUE_FUNCTION] = "a stored pipeline",
        [VALUE_KERNEL] = "a kernel",
        [VALUE_MODEL] = "a model",
        [VALUE_PREPARED] = "a prepared pipeline",
        [VALUE_UNREADABLE] = "an unreadable saved file",
    };
    return phrases[kind];
}

static enum status check_column(const struct value *table, int index, struct error *err)
{
    const struct column *first = &table->columns[0], *column = &table->columns[index];
    if (column->array.shape.rank == 0)
        return FAIL(err, E_SHAPE, "column \"%s\" is a scalar, not an array", column->name);
    if (column->array.shape.dims[0] != first->array.shape.dims[0])
        return FAIL(err, E_SHAPE, "column \"%s\" has %" PRId64 " rows but \"%s\" has %" PRId64,
                    column->name, column->array.shape.dims[0], first->name,
                    first->array.shape.dims[0]);
    struct device *device = column->array.planes[0].buffer->device;
    if (device != value_device(table))
        return FAIL(err, E_DEVICE, "column \"%s\" is on %s but \"%s\" is on %s", column->name,
                    device_info(device)->name, first->name, device_info(value_device(table))->name);
    return OK;
}

static enum status check_distinct(const struct value *table, struct error *err)
{
    const char **names = calloc((size_t)table->n_columns, sizeof(*names));
    if (!names)
        return FAIL_MEMORY(err);
    for (int i = 0; i < table->n_columns; i++)
        names[i] = table->columns[i].name;
    const char *repeat = texts_find_repeat(names, (size_t)table->n_columns);
    free(names);
    return repeat ? FAIL(err, E_INVALID, "two columns are named \"%s\"", repeat) : OK;
}

enum status value_check_table(const struct value *table, struct error *err)
{
    if (table->n_columns < 1)
        return FAIL(err, E_INVALID, "a table needs at least one column");
    if (table->n_columns > MAX_COLUMNS)
        return FAIL(err, E_LIMIT, "a table has at most %d columns, not %d", MAX_COLUMNS,
                    table->n_columns);
    for (int i = 0; i < table->n_columns; i++)
        TRY(check_column(table, i, err));
    return check_distinct(table, err);
}
