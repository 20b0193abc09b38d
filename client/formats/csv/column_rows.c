#include "formats/csv/column_rows.h"

#include <stdlib.h>

enum {
    SAMPLE_TEXTS = 100
};

bool column_rows_reserve(struct column_rows *rows, int64_t end)
{
    struct byte_buffer *validity = &rows->validity;
    size_t n_needed = (size_t)(end - rows->first), n_rows = 8 * validity->size;
    if (n_needed > n_rows)
        n_rows = (n_needed + n_needed / 2) / 64 * 64 + 64;
    if (!buffer_reserve(&rows->data, n_rows * rows->element_bytes) ||
        !buffer_reserve(validity, n_rows / 8))
        return false;
    memset(validity->data + validity->size, 0xFF, n_rows / 8 - validity->size);
    validity->size = n_rows / 8;
    return true;
}

static void make_all_valid(struct column_rows *rows)
{
    if (rows->validity.size > 0)
        memset(rows->validity.data, 0xFF, rows->validity.size);
}

gpuc_status column_rows_blank(struct column_rows *rows, size_t element_bytes, bool keeps_nulls,
                              struct failure *err)
{
    if (!keeps_nulls)
        make_all_valid(rows);
    rows->element_bytes = element_bytes;
    size_t size = (8 * rows->validity.size + 1) * element_bytes;
    free(rows->data.data);
    rows->data = (struct byte_buffer){.data = calloc(size, 1), .capacity = size};
    return rows->data.data ? GPUC_OK : FAIL_MEMORY(err);
}

void column_rows_restart(struct column_rows *rows, int64_t first)
{
    rows->first = first;
    make_all_valid(rows);
    dictionary_clear(&rows->dictionary);
}

gpuc_status column_rows_sample(struct column_rows *rows, struct failure *err)
{
    gpuc_dictionary texts = dictionary_view(&rows->dictionary);
    int32_t code;
    for (int64_t i = 0; i < texts.count && rows->first_texts.count < SAMPLE_TEXTS; i++)
        TRY(dictionary_add(&rows->first_texts, dictionary_entry(&texts, i), &code, err));
    return GPUC_OK;
}

static gpuc_status recode(struct column_rows *rows, int64_t first, const struct column_rows *from,
                          int64_t count, int32_t *new_codes, struct failure *err)
{
    gpuc_dictionary texts = dictionary_view(&from->dictionary);
    for (int64_t i = 0; i < texts.count; i++)
        TRY(dictionary_add_row(&rows->dictionary, dictionary_entry(&texts, i), &new_codes[i], err));
    int32_t *codes = (int32_t *)column_rows_at(rows, first);
    for (int64_t i = 0; i < count; i++)
        codes[i] = new_codes[((const int32_t *)from->data.data)[i]];
    return GPUC_OK;
}

gpuc_status column_rows_copy(struct column_rows *rows, int64_t first,
                             const struct column_rows *from, int64_t count, gpuc_type type,
                             struct failure *err)
{
    if (!column_rows_reserve(rows, first + count))
        return FAIL_MEMORY(err);
    for (int64_t word = 0; word * 64 < count; word++) {
        if (element_load(from->validity.data, 8, word) == UINT64_MAX)
            continue;
        for (int64_t i = word * 64; i < word * 64 + 64; i++)
            if (!column_rows_is_valid(from, from->first + i))
                column_rows_set_null(rows, first + i);
    }
    if (type != GPUC_STR) {
        memcpy(column_rows_at(rows, first), from->data.data, (size_t)count * rows->element_bytes);
        return GPUC_OK;
    }
    int32_t *new_codes = calloc((size_t)from->dictionary.count + 1, sizeof(*new_codes));
    gpuc_status status =
        new_codes ? recode(rows, first, from, count, new_codes, err) : FAIL_MEMORY(err);
    free(new_codes);
    return status;
}

void column_rows_view(const struct column_rows *rows, int64_t end, gpuc_array *array)
{
    array->rank = 1;
    array->shape[0] = end - rows->first;
    array->data = rows->data.data;
    array->validity = (const uint8_t *)rows->validity.data;
    if (!array_has_nulls(array))
        array->validity = NULL;
    if (array->type == GPUC_STR)
        array->dictionary = dictionary_view(&rows->dictionary);
}

gpuc_status column_rows_hand_over(struct column_rows *rows, struct dataset *dataset,
                                  gpuc_array *view, struct failure *err)
{
    if (!buffer_reserve(&rows->data, 1))
        return FAIL_MEMORY(err);
    view->data = dataset_adopt(dataset, buffer_take(&rows->data));
    if (!view->data || (view->validity && !dataset_adopt(dataset, buffer_take(&rows->validity))))
        return FAIL_MEMORY(err);
    if (view->type == GPUC_STR)
        TRY(dictionary_finish(&rows->dictionary, dataset, &view->dictionary, err));
    return GPUC_OK;
}

void column_rows_fini(struct column_rows *rows)
{
    free(rows->data.data);
    free(rows->validity.data);
    dictionary_fini(&rows->dictionary);
    dictionary_fini(&rows->first_texts);
}
