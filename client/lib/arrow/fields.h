/* The columns that an import makes of a schema: which they are, what each is called, and why any
 * is refused. A refusal stays with its column, so that one message can name them all. */
#pragma once

#include "leaves.h"
#include "names.h"
#include "pandas.h"

struct arrow_field {
    const char *name;                 /* NULL unless it is a table's */
    int64_t child;                    /* its place among the leaves */
    const struct ArrowSchema *schema; /* NULL for pandas' range index, which is not stored */
    struct arrow_column column;
    gpuc_error refusal;
};

/* Starts zeroed, and points into the schema. */
struct arrow_fields {
    struct arrow_field *items;
    size_t count;
    const struct ArrowSchema *table; /* NULL for an array */
    bool are_chosen, ignores_metadata;
    struct arrow_leaves leaves;
    struct arrow_names names;
    struct pandas_metadata pandas;
    bool lacks_index; /* pandas' range was dropped, as it has not as many rows as the table */
};

gpuc_status arrow_fields_init(struct arrow_fields *fields, const struct ArrowSchema *schema,
                              const gpuc_arrow_options *options, gpuc_error *err);
void arrow_fields_fini(struct arrow_fields *fields);
/* Completes each column after the last batch. */
void arrow_fields_finish(struct arrow_fields *fields, int64_t n_rows);
/* Fails if any column is refused, with a line for each cause. */
gpuc_status arrow_fields_check(const struct arrow_fields *fields, gpuc_error *err);
