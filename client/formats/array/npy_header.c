#include "formats/array/npy_header.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "formats/calendar.h"

#define NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')
#define OTHER_ORDER (NATIVE_ORDER == '<' ? '>' : '<')
#define FAIL_DAMAGED(err) FAIL(err, GPUC_E_INVALID, "its NPY header is damaged")

static const char signature[] = "\x93NUMPY";

enum {
    SIGNATURE_BYTES = sizeof(signature) - 1,
    DATA_ALIGNMENT = 64
};

static const char *const type_codes[] = {
    [GPUC_BOOL] = "b1",         [GPUC_I8] = "i1",      [GPUC_I16] = "i2",
    [GPUC_I32] = "i4",          [GPUC_I64] = "i8",     [GPUC_U8] = "u1",
    [GPUC_U16] = "u2",          [GPUC_U32] = "u4",     [GPUC_U64] = "u8",
    [GPUC_F16] = "f2",          [GPUC_F32] = "f4",     [GPUC_F64] = "f8",
    [GPUC_STR] = "U",           [GPUC_DATE] = "M8[D]", [GPUC_TIMESTAMP] = "M8[us]",
    [GPUC_DURATION] = "m8[us]",
};

static const struct {
    const char *code;
    gpuc_type type;
    struct npy_time_unit unit;
} time_units[] = {
    {"Y]", GPUC_DATE, {12, 1, true}},
    {"M]", GPUC_DATE, {1, 1, true}},
    {"W]", GPUC_DATE, {7, 1}},
    {"D]", GPUC_DATE, {1, 1}},
    {"h]", GPUC_TIMESTAMP, {3600000000, 1}},
    {"m]", GPUC_TIMESTAMP, {60000000, 1}},
    {"s]", GPUC_TIMESTAMP, {1000000, 1}},
    {"ms]", GPUC_TIMESTAMP, {1000, 1}},
    {"us]", GPUC_TIMESTAMP, {1, 1}},
    {"ns]", GPUC_TIMESTAMP, {1, 1000}},
    {"ps]", GPUC_TIMESTAMP, {1, 1000000}},
    {"fs]", GPUC_TIMESTAMP, {1, 1000000000}},
    {"as]", GPUC_TIMESTAMP, {1, 1000000000000}},
};

static const char *advice_for(char kind)
{
    switch (kind) {
    case 'c':
        return "save the real and imaginary parts as arrays of their own";
    case 'M':
        return "convert it with astype('datetime64[us]') or astype('datetime64[D]')";
    case 'm':
        return "convert it with astype('timedelta64[us]')";
    case 'O':
    case 'S':
        return "convert it with astype(str), or to a number type";
    default:
        return "convert it with astype('float64')";
    }
}

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

/* What follows `'key':`, or NULL. */
static const char *find_value(const char *dict, const char *key)
{
    const char *at = strstr(dict, key);
    if (!at || (at[strlen(key)] != '\'' && at[strlen(key)] != '"'))
        return NULL;
    at = skip_spaces(at + strlen(key) + 1);
    return *at == ':' ? skip_spaces(at + 1) : NULL;
}

static bool parse_size(const char **at, int64_t *size)
{
    if (!isdigit((unsigned char)**at))
        return false;
    char *end;
    errno = 0;
    *size = strtoll(*at, &end, 10);
    *at = end + (*end == 'L'); /* as Python 2 wrote it */
    return errno == 0;
}

/* Months and years have no one length. */
static bool count_as_duration(struct npy_header *header)
{
    bool is_in_days = header->array.type == GPUC_DATE;
    int64_t *multiple = &header->time_unit.multiple;
    header->array.type = GPUC_DURATION;
    return !header->time_unit.is_months &&
           !(is_in_days && __builtin_mul_overflow(*multiple, MICROS_PER_DAY, multiple));
}

/* Such as "M8[ns]" or "m8[15m]". */
static bool parse_time_type(const char *at, struct npy_header *header)
{
    static const char start[] = "M8[";
    bool is_duration = *at == 'm';
    if (strncmp(at, is_duration ? "m8[" : start, strlen(start)) != 0)
        return false;
    at += strlen(start);
    int64_t count = 1;
    if (isdigit((unsigned char)*at) && (!parse_size(&at, &count) || count > INT32_MAX))
        return false;
    for (size_t i = 0; i < ARRAY_LEN(time_units); i++)
        if (strncmp(at, time_units[i].code, strlen(time_units[i].code)) == 0) {
            header->array.type = time_units[i].type;
            header->item_bytes = sizeof(int64_t);
            header->time_unit = time_units[i].unit;
            header->time_unit.multiple *= count;
            return !is_duration || count_as_duration(header);
        }
    return false;
}

static gpuc_status parse_type(const char *at, struct npy_header *header, struct failure *err)
{
    if (*at == '[')
        return FAIL(err, GPUC_E_TYPE,
                    "it is a structured array; save each field by itself, or the table as CSV");
    if (*at != '\'' && *at != '"')
        return FAIL_DAMAGED(err);
    header->swapped = *++at == OTHER_ORDER;
    at += *at && strchr("<>|=", *at);
    struct byte_span code = {at, strcspn(at, "'\"")};
    if (parse_time_type(at, header))
        return GPUC_OK;
    int64_t length;
    if (*at++ == 'U' && parse_size(&at, &length) && length <= INT32_MAX) {
        header->array.type = GPUC_STR;
        header->item_bytes = 4 * (size_t)length;
        return GPUC_OK;
    }
    for (gpuc_type type = GPUC_BOOL; type < GPUC_STR; type++)
        if (type_codes[type] && span_equals(code, type_codes[type])) {
            header->array.type = type;
            header->item_bytes = gpuc_type_size(type);
            return GPUC_OK;
        }
    return FAIL(err, GPUC_E_TYPE, "NumPy's type '%s'%s is not supported; %s", excerpt(code).text,
                code.bytes[0] == 'c' ? " (complex)" : "", advice_for(code.bytes[0]));
}

static gpuc_status parse_shape(const char *at, gpuc_array *array, struct failure *err)
{
    if (*at != '(')
        return FAIL_DAMAGED(err);
    for (at = skip_spaces(at + 1); *at != ')'; at = skip_spaces(at + (*at == ','))) {
        if (array->rank == GPUC_MAX_RANK)
            return FAIL(err, GPUC_E_LIMIT, "it has more than %d axes", GPUC_MAX_RANK);
        if (!parse_size(&at, &array->shape[array->rank++]))
            return FAIL_DAMAGED(err);
        at = skip_spaces(at);
    }
    return GPUC_OK;
}

static gpuc_status parse_dict(const char *dict, struct npy_header *header, struct failure *err)
{
    const char *type = find_value(dict, "descr");
    if (!type)
        return FAIL_DAMAGED(err);
    TRY(parse_type(type, header, err));
    const char *order = find_value(dict, "fortran_order");
    const char *shape = find_value(dict, "shape");
    if (!order || !shape)
        return FAIL_DAMAGED(err);
    header->fortran_order = strncmp(order, "True", 4) == 0;
    if (!header->fortran_order && strncmp(order, "False", 5) != 0)
        return FAIL_DAMAGED(err);
    return parse_shape(shape, &header->array, err);
}

static gpuc_status check_size(const struct npy_header *header, size_t available_bytes,
                              struct failure *err)
{
    int64_t bound = header->item_bytes ? (int64_t)header->item_bytes : 1;
    for (int axis = 0; axis < header->array.rank; axis++)
        if (header->array.shape[axis] > 0 &&
            __builtin_mul_overflow(bound, header->array.shape[axis], &bound))
            return FAIL(err, GPUC_E_SHAPE, "its shape is too large to exist");
    size_t needed_bytes = (size_t)gpuc_array_count(&header->array) * header->item_bytes;
    if (needed_bytes > available_bytes)
        return FAIL(err, GPUC_E_INVALID,
                    "it is truncated: its shape needs %zu bytes but %zu follow", needed_bytes,
                    available_bytes);
    return GPUC_OK;
}

static gpuc_status find_dict(struct byte_span file, struct byte_span *dict, struct failure *err)
{
    const uint8_t *bytes = (const uint8_t *)file.bytes;
    if (file.size <= SIGNATURE_BYTES || memcmp(bytes, signature, SIGNATURE_BYTES) != 0)
        return FAIL(err, GPUC_E_INVALID, "it is not an NPY file");
    int version = bytes[SIGNATURE_BYTES];
    if (version < 1 || version > 3)
        return FAIL(err, GPUC_E_UNSUPPORTED, "NPY version %d is not supported", version);
    size_t size_at = SIGNATURE_BYTES + 2;
    size_t start = size_at + (version == 1 ? 2 : 4);
    size_t size = 0;
    for (size_t i = start; start <= file.size && i > size_at; i--)
        size = size << 8 | bytes[i - 1];
    if (start > file.size || size > file.size - start)
        return FAIL(err, GPUC_E_INVALID, "it is truncated inside its header");
    *dict = (struct byte_span){file.bytes + start, size};
    return GPUC_OK;
}

gpuc_status npy_header_read(struct byte_span file, struct npy_header *header, struct failure *err)
{
    struct byte_span dict;
    TRY(find_dict(file, &dict, err));
    *header = (struct npy_header){.data_offset = (size_t)(dict.bytes - file.bytes) + dict.size};
    char *text = strndup(dict.bytes, dict.size);
    gpuc_status status = text ? parse_dict(text, header, err) : FAIL_MEMORY(err);
    free(text);
    TRY(status);
    return check_size(header, file.size - header->data_offset, err);
}

void npy_header_write(FILE *file, const gpuc_array *array, size_t item_bytes)
{
    char dict[128 + GPUC_MAX_RANK * 24];
    int size = sprintf(dict, "{'descr': '%c%s", item_bytes == 1 ? '|' : NATIVE_ORDER,
                       type_codes[array->type]);
    if (array->type == GPUC_STR)
        size += sprintf(dict + size, "%zu", item_bytes / 4);
    size += sprintf(dict + size, "', 'fortran_order': False, 'shape': (");
    for (int axis = 0; axis < array->rank; axis++)
        size += sprintf(dict + size, "%s%" PRId64, axis ? ", " : "", array->shape[axis]);
    size += sprintf(dict + size, "%s), }", array->rank == 1 ? "," : "");
    int start = SIGNATURE_BYTES + 4;
    int padded = (start + size) / DATA_ALIGNMENT * DATA_ALIGNMENT + DATA_ALIGNMENT - start;
    fprintf(file, "%s%c%c%c%c%-*s\n", signature, 1, 0, padded & 0xFF, padded >> 8, padded - 1,
            dict);
}
