/* The rows of a column that are in memory: all of them, or those that have yet to be sent. */
#pragma once

#include "formats/csv/cell_format.h"
#include "formats/dictionary.h"

/* Starts zeroed, but for `element_bytes`. The caller knows where the rows end. */
struct column_rows {
    size_t element_bytes;
    int64_t first;
    struct byte_buffer data;
    struct byte_buffer validity; /* its size is the room for rows, and unused bits are set */
    struct dictionary_builder dictionary;
    struct dictionary_builder first_texts; /* up to 100 distinct ones, of all that were sampled */
};

/* Makes room for the rows before `end`. False when out of memory. */
bool column_rows_reserve(struct column_rows *rows, int64_t end);
/* Makes every element a zero of a new size, and valid unless `keeps_nulls`. */
gpuc_status column_rows_blank(struct column_rows *rows, size_t element_bytes, bool keeps_nulls,
                              struct failure *err);
/* Forgets the rows, and keeps their memory for those from `first` on. */
void column_rows_restart(struct column_rows *rows, int64_t first);
/* Adds the dictionary's strings to `first_texts`. */
gpuc_status column_rows_sample(struct column_rows *rows, struct failure *err);
/* Makes the first `count` rows of `from`, which are of `type`, those from `first` on. */
gpuc_status column_rows_copy(struct column_rows *rows, int64_t first,
                             const struct column_rows *from, int64_t count, gpuc_type type,
                             struct failure *err);
/* Fills in all of `array` but its name and type, until the next change. */
void column_rows_view(const struct column_rows *rows, int64_t end, gpuc_array *array);
/* Makes a view last, by handing the memory to `dataset`. */
gpuc_status column_rows_hand_over(struct column_rows *rows, struct dataset *dataset,
                                  gpuc_array *view, struct failure *err);
void column_rows_fini(struct column_rows *rows);

static inline char *column_rows_at(const struct column_rows *rows, int64_t row)
{
    return rows->data.data + (size_t)(row - rows->first) * rows->element_bytes;
}

static inline void column_rows_put(struct column_rows *rows, int64_t row,
                                   const uint64_t bits[CELL_WORDS])
{
    cell_store(rows->data.data, rows->element_bytes, row - rows->first, bits);
}

static inline void column_rows_set_null(struct column_rows *rows, int64_t row)
{
    uint64_t bit = (uint64_t)(row - rows->first);
    ((uint8_t *)rows->validity.data)[bit / 8] &= (uint8_t) ~(1U << bit % 8);
}

static inline bool column_rows_is_valid(const struct column_rows *rows, int64_t row)
{
    uint64_t bit = (uint64_t)(row - rows->first);
    return ((const uint8_t *)rows->validity.data)[bit / 8] >> bit % 8 & 1;
}
