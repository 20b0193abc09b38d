/* A load needs nothing special of the daemon. Each write is an upload, whose columns become pieces
 * with a handle each. The commit concatenates one column after another, releasing its pieces, so
 * the device never holds the table twice. */
#pragma once

#include "column.h"
#include "common/dictionary.h"

struct gpuc_load {
    gpuc_connection *conn;
    char *name, *device;
    gpuc_value *existing; /* the description of what is appended to, or NULL */
    gpuc_kind kind;
    struct byte_buffer columns;      /* struct load_column; in an append, those of `existing` */
    struct dictionary_builder names; /* each column's position is its code */
    int64_t n_rows;
    /* The only write's own table, if that has every row and column as the commit would make them.
     */
    gpuc_handle whole;
    bool has_written;
    bool has_ended; /* by a failure or a commit */
};

static inline struct load_column *load_columns(const gpuc_load *load)
{
    return (struct load_column *)load->columns.data;
}

static inline size_t load_column_count(const gpuc_load *load)
{
    return load->columns.size / sizeof(struct load_column);
}

/* Fails if the load has ended, and ends it. A write that succeeds opens it again. */
static inline gpuc_status load_claim(gpuc_load *load, gpuc_error *err)
{
    REQUIRE(err, load);
    if (load->has_ended)
        return FAIL(err, GPUC_E_INVALID, "the load has already failed or been committed");
    load->has_ended = true;
    return GPUC_OK;
}
