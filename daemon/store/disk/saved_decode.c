/* Reads the description in a saved file's head. A checksum guards only against accidents, so every
 * field is checked as a client's would be. */
#include <stdlib.h>
#include <string.h>

#include "lang/utf8.h"
#include "store/disk/saved_codes.h"
#include "store/disk/saved_value.h"

enum {
    MAX_VECTOR_WIDTH = 16
};

/* After a fault it gives zeros and empty texts, so a run of fields needs one check. */
struct head_reader {
    const char *next, *end;
    uint64_t contents_bytes; /* that no array has accounted for yet */
    struct error *err;
};

static enum status require(struct head_reader *reader, bool holds, const char *what)
{
    if (!holds)
        error_set(reader->err, E_VALUE, "%s is wrong", what);
    return reader->err->status;
}

static size_t bytes_left(const struct head_reader *reader)
{
    return (size_t)(reader->end - reader->next);
}

static uint64_t take_number(struct head_reader *reader, uint64_t highest, const char *what)
{
    uint64_t number;
    if (require(reader, bytes_left(reader) >= sizeof(number), "the description's size") != OK)
        return 0;
    memcpy(&number, reader->next, sizeof(number));
    reader->next += sizeof(number);
    return require(reader, number <= highest, what) == OK ? number : 0;
}

/* Of things that take a number or more each. */
static int take_count(struct head_reader *reader)
{
    return (int)take_number(reader, bytes_left(reader) / sizeof(uint64_t), "a count");
}

static const char *take_bytes(struct head_reader *reader)
{
    uint64_t size_bytes = take_number(reader, UINT64_MAX, "");
    const char *text = reader->next;
    bool fits = size_bytes > 0 && size_bytes <= bytes_left(reader);
    if (require(reader, fits && strnlen(text, size_bytes) == size_bytes - 1, "a text") != OK)
        return "";
    reader->next += size_bytes;
    return text;
}

static const char *take_text(struct head_reader *reader)
{
    const char *text = take_bytes(reader);
    return require(reader, utf8_is_valid(text, strlen(text)), "a text") == OK ? text : "";
}

static enum status account(struct head_reader *reader, uint64_t size_bytes)
{
    TRY(require(reader, size_bytes <= reader->contents_bytes, "the file's size"));
    reader->contents_bytes -= size_bytes;
    return OK;
}

static enum status take_array(struct head_reader *reader, struct device *device,
                              struct array *array)
{
    enum type type = (enum type)take_number(reader, TYPE_COUNT - 1, "an element type");
    bool nullable = take_number(reader, 1, "a flag");
    struct shape shape = {(int)take_number(reader, MAX_RANK, "a rank")};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = (int64_t)take_number(reader, MAX_ELEMENTS, "a shape");
    uint64_t precision = type == TYPE_DECIMAL ? take_number(reader, UINT64_MAX, "") : 0;
    uint64_t scale = type == TYPE_DECIMAL ? take_number(reader, UINT64_MAX, "") : 0;
    struct dtype dtype = dtype_from_numbers(type, precision, scale);
    TRY(require(reader, dtype.id != TYPE_NONE, "an element type"));
    TRY(array_init(array, device, dtype, &shape, nullable, reader->err));
    TRY(account(reader, array_size_bytes(array)));
    if (type != TYPE_STR)
        return OK;
    uint64_t count = take_number(reader, MAX_ENTRIES, "a dictionary's size");
    uint64_t size_bytes = take_number(reader, UINT64_MAX, "");
    TRY(account(reader, (count + 1) * sizeof(uint64_t)));
    TRY(account(reader, size_bytes));
    return dictionary_new_unwritten(device, count, size_bytes, &array->dictionary, reader->err);
}

static struct device *take_device(struct head_reader *reader, const struct device_set *devices)
{
    struct device *device = device_set_at(devices, 0);
    struct error absent = {0};
    device_set_find(devices, take_text(reader), &device, &absent);
    error_clear(&absent);
    return device;
}

static enum status take_arrays(struct head_reader *reader, enum value_kind kind,
                               const struct device_set *devices, struct saved_value *saved)
{
    struct device *device = take_device(reader, devices);
    bool has_columns = kind != VALUE_ARRAY;
    int count = has_columns ? take_count(reader) : 1;
    TRY(require(reader, (count > 0 || kind == VALUE_MODEL) && count <= MAX_COLUMNS,
                "the number of columns"));
    struct value *value = value_new(kind, has_columns ? count : 0);
    saved->value = value;
    if (!value)
        return FAIL_MEMORY(reader->err);
    for (int i = 0; i < count; i++) {
        if (has_columns && !(value->columns[i].name = strdup(take_text(reader))))
            return FAIL_MEMORY(reader->err);
        TRY(take_array(reader, device, value_array_at(value, i)));
    }
    return kind == VALUE_TABLE ? value_check_table(value, reader->err) : OK;
}

static enum status take_plain_number(struct head_reader *reader, const struct device_set *devices,
                                     struct saved_value *saved)
{
    TRY(take_arrays(reader, VALUE_ARRAY, devices, saved));
    const struct array *array = &saved->value->array;
    bool is_text = array->dtype.id == TYPE_STR && array->dictionary->facts.count == 1;
    uint64_t highest = is_text ? 0 : array->dtype.id == TYPE_BOOL ? 1 : UINT64_MAX;
    saved->value->number =
        (struct number){.known = true, .value.u = take_number(reader, highest, "a number")};
    bool is_scalar = array->shape.rank == 0 && !array->valid.buffer;
    return require(reader, is_scalar && (is_text || type_is_plain(array->dtype.id)), "a number");
}

static enum status take_pipeline(struct head_reader *reader, struct saved_value *saved)
{
    const char *text = take_bytes(reader);
    TRY(reader->err->status);
    saved->value = value_new(VALUE_FUNCTION, 0);
    if (!saved->value)
        return FAIL_MEMORY(reader->err);
    TRY(script_parse(text, strlen(text), &saved->value->script, reader->err));
    const struct statement_block *body = &saved->value->script->body;
    return require(reader, body->n_statements == 1 && body->statements->kind == STATEMENT_FUNCTION,
                   "the pipeline's text");
}

static enum status take_model(struct head_reader *reader, const struct device_set *devices,
                              struct saved_value *saved)
{
    TRY(take_arrays(reader, VALUE_MODEL, devices, saved));
    const char *source = take_bytes(reader);
    TRY(reader->err->status);
    return model_parse(source, strlen(source), &saved->value->model, reader->err);
}

/* The names point into the description. */
static void take_signature(struct head_reader *reader, struct arena *scratch,
                           struct user_kernel *kernel)
{
    kernel->name = take_text(reader);
    kernel->n_params = take_count(reader);
    struct user_param *params = arena_array(scratch, (size_t)kernel->n_params + 1, sizeof(*params));
    if (!params)
        (void)FAIL_MEMORY(reader->err);
    for (int i = 0; params && i < kernel->n_params; i++) {
        params[i].name = take_text(reader);
        params[i].kind = (enum user_param_kind)take_number(reader, USER_PARAM_VALUE, "a parameter");
        params[i].type = (enum type)take_number(reader, TYPE_F64, "a parameter");
        params[i].width = (int)take_number(reader, MAX_VECTOR_WIDTH, "a parameter");
    }
    kernel->params = params;
}

static enum status take_kernel(struct head_reader *reader, struct arena *scratch,
                               struct saved_value *saved)
{
    const char *source = take_bytes(reader);
    int n_defines = take_count(reader);
    const char **defines = arena_array(scratch, (size_t)n_defines + 1, sizeof(*defines));
    saved->value = value_new(VALUE_KERNEL, 0);
    if (!defines || !saved->value)
        return FAIL_MEMORY(reader->err);
    for (int i = 0; i < n_defines; i++)
        defines[i] = take_text(reader);
    struct user_kernel signature = {0};
    take_signature(reader, scratch, &signature);
    TRY(reader->err->status);
    struct user_program *program = user_program_new(source, defines, n_defines);
    saved->value->kernel = program ? user_program_declare(program, &signature) : NULL;
    if (saved->value->kernel)
        return OK;
    user_program_unref(program);
    return FAIL_MEMORY(reader->err);
}

static void take_value(struct head_reader *reader, const struct device_set *devices,
                       struct saved_value *saved)
{
    struct arena scratch = {0};
    uint64_t kind = take_number(reader, SAVED_MODEL, "the kind of value");
    if (kind == SAVED_KERNEL)
        take_kernel(reader, &scratch, saved);
    else if (kind == SAVED_PIPELINE)
        take_pipeline(reader, saved);
    else if (kind == SAVED_MODEL)
        take_model(reader, devices, saved);
    else if (kind == SAVED_NUMBER)
        take_plain_number(reader, devices, saved);
    else
        take_arrays(reader, kind == SAVED_TABLE ? VALUE_TABLE : VALUE_ARRAY, devices, saved);
    if (kind == SAVED_LIST && saved->value)
        saved->value->number.is_list = true;
    arena_fini(&scratch);
}

enum status saved_value_decode(struct saved_value *saved, const struct saved_head *head,
                               const struct device_set *devices, struct error *err)
{
    struct error fault = {0};
    struct head_reader reader = {head->description, head->description + head->description_bytes,
                                 head->contents_bytes, &fault};
    take_value(&reader, devices, saved);
    require(&reader, bytes_left(&reader) == 0, "the description's size");
    enum status status = require(&reader, reader.contents_bytes == 0, "the file's size");
    if (status != OK && status != E_MEMORY)
        status = FAIL(err, E_VALUE, "it is damaged: %s", error_message(&fault));
    error_copy(err, &fault);
    error_clear(&fault);
    return status;
}

void saved_value_fini(struct saved_value *saved)
{
    value_unref(saved->value);
    *saved = (struct saved_value){0};
}
