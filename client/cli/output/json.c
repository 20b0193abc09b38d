#include "cli/output/json.h"

#include <inttypes.h>
#include <stdio.h>

#include "formats/element.h"

static int depth;
static bool needs_comma;
static FILE *chosen_file;

void json_redirect(FILE *file)
{
    chosen_file = file;
}

static FILE *target(void)
{
    return chosen_file ? chosen_file : stdout;
}

static void write_string(struct byte_span text)
{
    putc_unlocked('"', target());
    while (text.size > 0) {
        uint32_t code;
        size_t size = utf8_decode(text, &code);
        if (size == 0)
            fputs_unlocked("\\ufffd", target());
        else if (code == '"' || code == '\\' || code == '\n')
            fprintf(target(), "\\%c", code == '\n' ? 'n' : (int)code);
        else if (utf8_steers_terminal(code))
            fprintf(target(), "\\u%04" PRIx32, code);
        else
            fwrite_unlocked(text.bytes, 1, size, target());
        size += size == 0;
        text = (struct byte_span){text.bytes + size, text.size - size};
    }
    putc_unlocked('"', target());
}

static void start_item(const char *key)
{
    if (needs_comma)
        fputs_unlocked(", ", target());
    if (key) {
        write_string(span_of(key));
        fputs_unlocked(": ", target());
    }
    needs_comma = true;
}

void json_open(const char *key, char bracket)
{
    start_item(key);
    putc_unlocked(bracket, target());
    needs_comma = false;
    depth++;
}

void json_close(char bracket)
{
    putc_unlocked(bracket, target());
    needs_comma = --depth > 0;
    if (depth == 0)
        putc_unlocked('\n', target());
}

void json_string(const char *key, const char *text)
{
    start_item(key);
    write_string(span_of(text));
}

void json_unsigned(const char *key, uint64_t number)
{
    start_item(key);
    fprintf(target(), "%" PRIu64, number);
}

void json_bool(const char *key, bool truth)
{
    start_item(key);
    fputs_unlocked(truth ? "true" : "false", target());
}

void json_element(const char *key, const gpuc_array *array, int64_t index)
{
    char scratch[ELEMENT_MAX_BYTES];
    bool is_valid = gpuc_array_is_valid(array, index);
    struct byte_span text = is_valid ? element_text(array, index, scratch) : span_of("null");
    bool is_number = type_is_numeral(array->type) && text.bytes[text.size - 1] <= '9';
    start_item(key);
    if (!is_valid || is_number || array->type == GPUC_BOOL)
        fwrite_unlocked(text.bytes, 1, text.size, target());
    else
        write_string(text);
}

static void write_elements(const char *key, const gpuc_array *array, int axis, int64_t *index)
{
    if (axis == array->rank) {
        json_element(key, array, (*index)++);
        return;
    }
    json_open(key, '[');
    for (int64_t i = 0; i < array->shape[axis] && !ferror_unlocked(target()); i++)
        write_elements(NULL, array, axis + 1, index);
    json_close(']');
}

void json_array_members(const gpuc_array *array, bool with_data)
{
    if (array->name)
        json_string("name", array->name);
    json_string("type", gpuc_array_type(array).text);
    json_open("shape", '[');
    for (int axis = 0; axis < array->rank; axis++)
        json_unsigned(NULL, (uint64_t)array->shape[axis]);
    json_close(']');
    int64_t index = 0;
    if (with_data)
        write_elements("data", array, 0, &index);
}

const char *kind_name(gpuc_kind kind)
{
    static const char *const names[] = {"array",  "table",      "pipeline",
                                        "kernel", "unreadable", "model"};
    return kind <= GPUC_MODEL ? names[kind] : "unknown";
}

const char *saved_name(gpuc_saved saved)
{
    static const char *const names[] = {"no", "yes", "changed", "damaged"};
    return saved <= GPUC_DAMAGED ? names[saved] : "unknown";
}

void json_value_members(const gpuc_value *value, bool with_data)
{
    if (value->name)
        json_string("name", value->name);
    json_string("kind", kind_name(value->kind));
    if (value->saved != GPUC_UNSAVED)
        json_string("saved", saved_name(value->saved));
    bool is_data = value->kind == GPUC_ARRAY || value->kind == GPUC_TABLE;
    if (!is_data)
        json_string("signature", value->signature);
    if (!is_data && value->kind != GPUC_MODEL)
        return;
    json_string("device", value->device);
    json_unsigned("bytes", value->size_bytes);
    if (value->kind == GPUC_ARRAY)
        json_array_members(value->arrays, with_data);
    else if (is_data)
        json_unsigned("rows", (uint64_t)value_rows(value));
}

void json_value(const gpuc_value *value, bool with_data)
{
    json_open(NULL, '{');
    json_value_members(value, with_data);
    if (value->kind == GPUC_TABLE) {
        json_open("columns", '[');
        for (size_t i = 0; i < value->n_arrays; i++) {
            json_open(NULL, '{');
            json_array_members(&value->arrays[i], with_data);
            json_close('}');
        }
        json_close(']');
    }
    json_close('}');
}
