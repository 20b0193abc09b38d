/* One column of an import, which grows by a batch at a time. An element is null if it, its
 * dictionary entry, or any list or struct around it is, and what lies under a null is never read.
 */
#pragma once

#include "common/dictionary.h"
#include "type.h"

/* Starts zeroed. */
struct arrow_column {
    struct arrow_type type;
    int64_t n_rows, row_elements;
    const void *shared_data; /* the batch's own, in place of `data` */
    struct byte_buffer data;
    struct byte_buffer validity; /* empty until the first null */
    struct dictionary_builder strings;
};

gpuc_status arrow_column_init(struct arrow_column *column, const struct ArrowSchema *schema,
                              uint64_t flags, gpuc_error *err);
void arrow_column_fini(struct arrow_column *column);
/* `table` is the struct that holds `array`, or NULL. With `may_share`, this is the only batch and
 * it lasts as long as the column. */
gpuc_status arrow_column_append(struct arrow_column *column, const struct ArrowArray *table,
                                const struct ArrowArray *array, bool may_share, gpuc_error *err);
/* Good until the next change. */
gpuc_array arrow_column_view(const struct arrow_column *column);
