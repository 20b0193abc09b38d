/* A distinct name for each column of a table. The first column with a name keeps it, and a repeat
 * gains _2, _3 and so on. */
#pragma once

#include "common/dictionary.h"
#include "type.h"

struct arrow_name {
    const char *stored; /* the caller sets this */
    char *given;        /* NULL if it keeps the stored one */
    size_t n_repeats;
};

/* Starts zeroed. */
struct arrow_names {
    struct arrow_name *columns;
    size_t count;
    struct dictionary_builder taken;
    size_t *column_of_code;
};

gpuc_status arrow_names_init(struct arrow_names *names, size_t count, gpuc_error *err);
void arrow_names_fini(struct arrow_names *names);
/* Follows the setting of every stored name. */
gpuc_status arrow_names_assign(struct arrow_names *names, gpuc_error *err);
const char *arrow_names_get(const struct arrow_names *names, size_t column);
/* The column with this name, or -1. */
int64_t arrow_names_find(struct arrow_names *names, const char *name);
