/* Values as text, and files of pipelines with their answers in that text. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

#define ELEMENT(type) (((const type *)array->data)[index])

static void float_write(FILE *out, double value, int digits)
{
    fprintf(out, "%.*g", digits, isnan(value) ? NAN : value);
}

static void string_write(FILE *out, const gpuc_dictionary *dictionary, int32_t code)
{
    ck_assert(code >= 0 && code < dictionary->count);
    fputc('"', out);
    for (int64_t i = dictionary->offsets[code]; i < dictionary->offsets[code + 1]; i++) {
        unsigned char byte = dictionary->bytes[i];
        fprintf(out, byte < ' ' ? "\\x%02x" : "%c", byte);
    }
    fputc('"', out);
}

static int64_t signed_element(const gpuc_array *array, int64_t index)
{
    switch (gpuc_type_size(array->type)) {
    case 1:
        return ELEMENT(int8_t);
    case 2:
        return ELEMENT(int16_t);
    case 4:
        return ELEMENT(int32_t);
    default:
        return ELEMENT(int64_t);
    }
}

static void element_write(FILE *out, const gpuc_array *array, int64_t index, int digits)
{
    uint64_t all_bits = UINT64_MAX >> (64 - 8 * gpuc_type_size(array->type));
    if (!gpuc_array_is_valid(array, index))
        fputs("null", out);
    else if (array->type == GPUC_F16 || array->type == GPUC_BF16)
        fprintf(out, "0x%04x", ELEMENT(uint16_t));
    else if (array->type == GPUC_F32)
        float_write(out, ELEMENT(float), digits);
    else if (array->type == GPUC_F64)
        float_write(out, ELEMENT(double), digits);
    else if (array->type == GPUC_STR)
        string_write(out, &array->dictionary, ELEMENT(int32_t));
    else if (array->type >= GPUC_U8 && array->type <= GPUC_U64)
        fprintf(out, "%" PRIu64, (uint64_t)signed_element(array, index) & all_bits);
    else
        fprintf(out, "%" PRId64, signed_element(array, index));
}

static void array_write(FILE *out, const gpuc_array *array, int digits)
{
    ck_assert_msg(array->type >= GPUC_BOOL && array->type <= GPUC_STR, "the release has no type %d",
                  array->type);
    fprintf(out, "%s[", gpuc_type_name(array->type));
    for (int axis = 0; axis < array->rank; axis++)
        fprintf(out, "%s%" PRId64, axis ? "," : "", array->shape[axis]);
    fputc(']', out);
    for (int64_t i = 0; array->data && i < gpuc_array_count(array); i++) {
        fputc(' ', out);
        element_write(out, array, i, digits);
    }
}

void value_write(FILE *out, const gpuc_value *value, int digits)
{
    bool is_table = value->kind == GPUC_TABLE;
    fputs(is_table ? "{" : "", out);
    for (size_t i = 0; i < value->n_arrays; i++) {
        if (is_table)
            fprintf(out, "%s%s: ", i ? ", " : "", value->arrays[i].name);
        array_write(out, &value->arrays[i], digits);
    }
    fputs(is_table ? "}" : "", out);
}

void assert_value(gpuc_value *value, const char *expected)
{
    char text[1024] = "";
    FILE *out = fmemopen(text, sizeof(text), "w");
    value_write(out, value, EXACT);
    fclose(out);
    ck_assert_str_eq(text, expected);
    gpuc_value_free(value);
}

char *pipeline_answer(const char *text, int digits)
{
    char *answer = NULL;
    size_t length;
    FILE *out = open_memstream(&answer, &length);
    gpuc_job *job;
    gpuc_status status = gpuc_run(conn, REQUEST(.text = text), &job, NULL);
    size_t n_results = status == GPUC_OK ? gpuc_job_count(job) : 0;
    if (status != GPUC_OK)
        fprintf(out, "error %s", gpuc_status_name(status));
    else if (n_results == 0)
        fputs("nothing", out);
    for (size_t i = 0; i < n_results; i++) {
        gpuc_value *value;
        assert_ok(gpuc_job_download(job, i, NULL, &value, &err));
        fputs(i ? "; " : "", out);
        value_write(out, value, digits);
        gpuc_value_free(value);
    }
    gpuc_job_free(job);
    fclose(out);
    return answer;
}

void assert_answer(const char *text, const char *expected)
{
    char *answer = pipeline_answer(text, EXACT);
    ck_assert_msg(strcmp(answer, expected) == 0, "%s gave %s, not %s", text, answer, expected);
    free(answer);
}

static bool gives(const char *text, const char *expected, int digits)
{
    char *answer = pipeline_answer(text, digits);
    bool is_right = strcmp(answer, expected) == 0;
    if (!is_right)
        fprintf(stderr, "> %s\n  released: %s\n  today:    %s\n", text, expected, answer);
    free(answer);
    return is_right;
}

void assert_transcript(const char *path, int digits)
{
    FILE *file = fixture_open(path);
    char line[2048], texts[4][2048];
    size_t n_waiting = 0, n_run = 0, n_wrong = 0;
    while (fgets(line, sizeof(line), file)) {
        line[strcspn(line, "\n")] = '\0';
        if (line[0] == '>') {
            ck_assert_uint_lt(n_waiting, COUNT(texts));
            snprintf(texts[n_waiting++], sizeof(texts[0]), "%s", line + 2);
        } else if (line[0] == '|' && n_waiting) {
            char *text = texts[n_waiting - 1];
            size_t length = strlen(text);
            ck_assert_uint_lt(length + strlen(line), sizeof(texts[0]));
            text[length] = '\n';
            memcpy(text + length + 1, line + 2, strlen(line + 2) + 1);
        } else if (line[0] == '=') {
            for (size_t i = 0; i < n_waiting; i++, n_run++)
                n_wrong += !gives(texts[i], line + 2, digits);
            n_waiting = 0;
        }
    }
    fclose(file);
    ck_assert_msg(n_run > 0 && n_waiting == 0, "%s is cut short", path);
    ck_assert_msg(n_wrong == 0, "%zu of %zu pipelines in %s changed", n_wrong, n_run, path);
}
