/* One column of a load, or its only array: the runs of rows that are on the device. */
#pragma once

#include "common/buffer.h"
#include "lib/error.h"

struct load_piece {
    int64_t first_row;
    gpuc_array form; /* its type and shape */
    gpuc_handle handle;
};

/* Starts zeroed, but for `name`, which it owns. */
struct load_column {
    char *name;
    bool is_written;
    gpuc_array form;           /* for a column of no pieces */
    struct byte_buffer pieces; /* struct load_piece, in the order of their rows, with no overlap */
};

/* The type and shape alone. */
gpuc_array form_of(const gpuc_array *array);
/* Whether they agree in all axes but the first. */
bool form_rows_match(const gpuc_array *a, const gpuc_array *b);
bool form_types_match(const gpuc_array *a, const gpuc_array *b);
/* A row's, such as "f32[384]" or "str". */
struct form_label {
    char text[sizeof(gpuc_type_label) + (size_t)GPUC_MAX_RANK * 22];
};
struct form_label form_label(const gpuc_array *form);

/* Forgets some rows, and puts `piece` there unless its handle is 0. Takes the handle. */
gpuc_status load_column_place(struct load_column *column, gpuc_connection *conn,
                              struct load_piece piece, gpuc_error *err);
/* Gives one array of `n_rows`, with nulls where there is no piece, and releases the pieces. */
gpuc_status load_column_join(struct load_column *column, gpuc_connection *conn, const char *device,
                             int64_t n_rows, gpuc_handle *joined, gpuc_error *err);
void load_column_fini(struct load_column *column, gpuc_connection *conn);
