#include "value_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "support.h"

static double from_f16(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static double from_bf16(uint16_t bits)
{
    union {
        uint32_t bits;
        float value;
    } wide = {(uint32_t)bits << 16};
    return wide.value;
}

static int64_t integer_at(const gpuc_array *array, int64_t index)
{
    bool is_signed = array->type < GPUC_U8 || array->type > GPUC_U64;
    size_t size = gpuc_type_size(array->type);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)array->data + (size_t)index * size, size);
    size_t spare_bits = 64 - 8 * size;
    return is_signed ? (int64_t)(bits << spare_bits) >> spare_bits : (int64_t)bits;
}

double array_number(const gpuc_array *array, int64_t index)
{
    switch (array->type) {
    case GPUC_F16:
        return from_f16(((const uint16_t *)array->data)[index]);
    case GPUC_BF16:
        return from_bf16(((const uint16_t *)array->data)[index]);
    case GPUC_F32:
        return ((const float *)array->data)[index];
    case GPUC_F64:
        return ((const double *)array->data)[index];
    case GPUC_U64:
        return (double)((const uint64_t *)array->data)[index];
    default:
        return (double)integer_at(array, index);
    }
}

/* f16 and bf16 are written as the f32 of the same value. */
static void write_float(FILE *out, double value, bool is_double)
{
    char text[32] = "nan";
    if (value == trunc(value) && fabs(value) < 1e15) {
        fprintf(out, "%.0f", value);
        return;
    }
    for (int digits = 1; digits <= 17 && !isnan(value); digits++) {
        snprintf(text, sizeof(text), "%.*g", digits, value);
        if ((is_double ? strtod(text, NULL) : strtof(text, NULL)) == value)
            break;
    }
    fputs(text, out);
}

static void write_string(FILE *out, const gpuc_dictionary *dictionary, int64_t code)
{
    ck_assert(code >= 0 && code < dictionary->count);
    const int64_t *offset = dictionary->offsets + code;
    fprintf(out, "\"%.*s\"", (int)(offset[1] - offset[0]), dictionary->bytes + offset[0]);
}

/* In three parts that printf can write, of which the leading zeros are then left out. */
static void write_decimal(FILE *out, const gpuc_decimal *decimal, int scale)
{
    const uint64_t unit = UINT64_C(1000000000000000000);
    __extension__ unsigned __int128 size = (unsigned __int128)decimal->high << 64 | decimal->low;
    size = decimal->high < 0 ? -size : size;
    char digits[64];
    int end = snprintf(digits, sizeof(digits), "%018" PRIu64 "%018" PRIu64 "%018" PRIu64,
                       (uint64_t)(size / unit / unit), (uint64_t)(size / unit % unit),
                       (uint64_t)(size % unit));
    int point = end - scale, first = 0;
    while (first + 1 < point && digits[first] == '0')
        first++;
    fprintf(out, "%s%.*s%s%s", decimal->high < 0 ? "-" : "", point - first, digits + first,
            scale ? "." : "", digits + point);
}

static void write_element(FILE *out, const gpuc_array *array, int64_t index)
{
    if (!gpuc_array_is_valid(array, index))
        fputs("null", out);
    else if (array->type >= GPUC_F16 && array->type <= GPUC_F64)
        write_float(out, array_number(array, index), array->type == GPUC_F64);
    else if (array->type == GPUC_BOOL)
        fputs(integer_at(array, index) ? "true" : "false", out);
    else if (array->type == GPUC_STR)
        write_string(out, &array->dictionary, integer_at(array, index));
    else if (array->type == GPUC_DECIMAL)
        write_decimal(out, (const gpuc_decimal *)array->data + index, array->scale);
    else if (array->type == GPUC_U64)
        fprintf(out, "%" PRIu64, (uint64_t)integer_at(array, index));
    else
        fprintf(out, "%" PRId64, integer_at(array, index));
}

static void write_axis(FILE *out, const gpuc_array *array, int axis, int64_t index)
{
    if (axis == array->rank) {
        write_element(out, array, index);
        return;
    }
    fputc('[', out);
    for (int64_t i = 0; i < array->shape[axis]; i++) {
        fputs(i ? ", " : "", out);
        write_axis(out, array, axis + 1, index * array->shape[axis] + i);
    }
    fputc(']', out);
}

static void write_elements(FILE *out, const gpuc_array *array)
{
    write_axis(out, array, 0, 0);
}

static void write_type(FILE *out, const gpuc_array *array)
{
    fputs(gpuc_array_type(array).text, out);
    for (int axis = 0; axis < array->rank; axis++)
        fprintf(out, "%s%" PRId64, axis ? ", " : "[", array->shape[axis]);
    fputs(array->rank ? "]" : "", out);
}

static const char *text_of(const gpuc_value *value, void (*write)(FILE *, const gpuc_array *))
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    ck_assert_ptr_nonnull(out);
    bool is_table = value->kind == GPUC_TABLE;
    fputs(is_table ? "{" : "", out);
    for (size_t i = 0; i < value->n_arrays; i++) {
        if (is_table)
            fprintf(out, "%s%s: ", i ? ", " : "", value->arrays[i].name);
        write(out, &value->arrays[i]);
    }
    fputs(is_table ? "}" : "", out);
    ck_assert_int_eq(fclose(out), 0);
    return test_keep(text);
}

const char *value_text(const gpuc_value *value)
{
    return text_of(value, write_elements);
}

const char *type_text(const gpuc_value *value)
{
    return text_of(value, write_type);
}
