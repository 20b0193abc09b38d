#include "formats/partition.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/utf8_check.h"
#include "formats/csv/cell.h"
#include "formats/table.h"

/* Undoes %2F and the like. NULL when out of memory. */
static const char *unescape(struct dataset *dataset, const char *start, const char *end)
{
    char *text = dataset_alloc(dataset, (size_t)(end - start) + 1, 1), *out = text;
    for (const char *at = start; text && at < end; at++, out++) {
        *out = *at;
        if (*at != '%' || end - at < 3 || !isxdigit((uint8_t)at[1]) || !isxdigit((uint8_t)at[2]) ||
            strncmp(at, "%00", 3) == 0)
            continue;
        *out = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
        at += 2;
    }
    return text;
}

static const gpuc_array *find_existing(const struct reading *reading, const char *name)
{
    return table_column(reading_appends_to(reading), name);
}

/* The first file brings the keys, and each of the others must have the same. */
static gpuc_status add_value(const struct reading *reading, size_t file, size_t position,
                             const char *name, const char *value, struct failure *err)
{
    struct file_set *files = reading->files;
    if (!bytes_are_utf8(name, (int64_t)strlen(name)) ||
        !bytes_are_utf8(value, (int64_t)strlen(value)))
        return FAIL(err, GPUC_E_INVALID, "the name of one of its key=value folders is not UTF-8");
    struct partition_key *key = files->keys;
    while (key < files->keys + files->n_keys && strcmp(key->name, name) != 0)
        key++;
    if (file == 0 && key < files->keys + files->n_keys)
        return FAIL(err, GPUC_E_INVALID, "two of its folders give the column '%s'", name);
    if (file == 0)
        files->keys[files->n_keys++] = (struct partition_key){
            name, .values = dataset_alloc(reading->dataset, files->count, sizeof(char *))};
    if (position >= files->n_keys || key != &files->keys[position])
        return FAIL(err, GPUC_E_INVALID,
                    "its folders give the column '%s' where those of %s do not", name,
                    files->items[0].path);
    if (!key->values)
        return FAIL_MEMORY(err);
    bool is_null =
        !*value || strcmp(value, "__HIVE_DEFAULT_PARTITION__") == 0 || strcmp(value, "NULL") == 0;
    key->values[file] = is_null ? NULL : value;
    return GPUC_OK;
}

static gpuc_status read_path(const struct reading *reading, size_t file, struct failure *err)
{
    struct file_set *files = reading->files;
    const char *path = files->blamed = files->items[file].path;
    size_t n_found = 0;
    for (const char *start = path, *end; (end = strchr(start, '/')); start = end + 1) {
        const char *sign = memchr(start, '=', (size_t)(end - start));
        if (!sign || sign == start)
            continue;
        const char *name = unescape(reading->dataset, start, sign);
        const char *value = unescape(reading->dataset, sign + 1, end);
        if (!name || !value)
            return FAIL_MEMORY(err);
        if (start >= path + files->n_shared || find_existing(reading, name))
            TRY(add_value(reading, file, n_found++, name, value, err));
    }
    if (n_found < files->n_keys)
        return FAIL(err, GPUC_E_INVALID, "it is in no folder that gives the column '%s', as %s is",
                    files->keys[n_found].name, files->items[0].path);
    return GPUC_OK;
}

/* Only as a program writes the type, so that 007 and 1,5 stay text. */
static bool is_plainly(gpuc_type type, const char *value)
{
    char padded[2 * CSV_PADDING_BYTES] = "", scratch[ELEMENT_MAX_BYTES];
    if (strlen(value) >= CSV_PADDING_BYTES)
        return false;
    memcpy(padded, value, strlen(value) + 1);
    uint64_t bits;
    struct cell_format format = {type, type_is_number(type) ? STYLE_POINT : STYLE_DAY_FIRST};
    if (cell_parse(span_of(padded), format, &bits) == FIT_NONE)
        return false;
    uint64_t element = 0;
    element_store(&element, gpuc_type_size(type), 0, bits);
    return span_equals(element_text(&(gpuc_array){.type = type, .data = &element}, 0, scratch),
                       value);
}

static gpuc_type choose_type(const struct reading *reading, const struct partition_key *key)
{
    static const gpuc_type types[] = {GPUC_I64, GPUC_BOOL, GPUC_DATE};
    for (size_t i = 0; i < ARRAY_LEN(types); i++) {
        size_t file = 0;
        while (file < reading->files->count &&
               (!key->values[file] || is_plainly(types[i], key->values[file])))
            file++;
        if (file == reading->files->count)
            return types[i];
    }
    return GPUC_STR;
}

gpuc_status partition_keys_find(const struct reading *reading, struct failure *err)
{
    struct file_set *files = reading->files;
    const char *first = files->items[0].path;
    files->keys = dataset_alloc(reading->dataset, strlen(first) / 2, sizeof(*files->keys));
    if (!files->keys)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < files->count; i++)
        TRY(read_path(reading, i, err));
    for (struct partition_key *key = files->keys; key < files->keys + files->n_keys; key++) {
        const gpuc_array *existing = find_existing(reading, key->name);
        key->type = existing ? existing->type : choose_type(reading, key);
    }
    files->blamed = first;
    return GPUC_OK;
}
