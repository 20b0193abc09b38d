/* One column of an import, which grows by a batch at a time. An element is null if it, its
 * dictionary entry, or any list or struct around it is, and what lies under a null is never read.
 */
#pragma once

#include "common/dictionary.h"
#include "tensor.h"

/* Starts zeroed. */
struct arrow_column {
    struct arrow_type type;
    struct arrow_tensor tensor;
    int64_t n_rows;
    int64_t row_elements;    /* 0 while the size of a list is unseen, when all so far are null */
    int64_t n_elements;      /* in `data` */
    const void *shared_data; /* the batch's own, in place of `data` */
    struct byte_buffer data;
    struct byte_buffer validity; /* empty until the first null */
    struct dictionary_builder strings;
};

gpuc_status arrow_column_init(struct arrow_column *column, const struct ArrowSchema *schema,
                              const gpuc_arrow_options *options, gpuc_error *err);
void arrow_column_fini(struct arrow_column *column);
/* `table` is the struct that holds `array`, or NULL. With `may_share`, this is the only batch and
 * it lasts as long as the column. */
gpuc_status arrow_column_append(struct arrow_column *column, const struct ArrowArray *table,
                                const struct ArrowArray *array, bool may_share, gpuc_error *err);
/* Follows the last batch. */
gpuc_status arrow_column_finish(struct arrow_column *column, gpuc_error *err);
/* Makes a zeroed column `count` integers, from `start` in steps of `step`. */
gpuc_status arrow_column_from_range(struct arrow_column *column, int64_t start, int64_t step,
                                    int64_t count, gpuc_error *err);
/* Good until the next change. */
gpuc_array arrow_column_view(const struct arrow_column *column);
