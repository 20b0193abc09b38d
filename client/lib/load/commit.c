/* The end of a load: its columns are joined, made a table, and given to the name. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "clash.h"
#include "script.h"

enum {
    COLUMNS_AT_ONCE = 1024
};

static gpuc_status join_column(gpuc_load *load, size_t index, gpuc_handle *joined, gpuc_error *err)
{
    struct load_column *column = &load_columns(load)[index];
    gpuc_status status =
        load_column_join(column, load->conn, load->device, load->n_rows, joined, err);
    if (status == GPUC_E_TYPE && load->kind == GPUC_TABLE && err)
        error_set(err, status, "column '%s': %s", column->name, err->message);
    return status;
}

/* A table with the load's names and number of rows, and no elements. */
static gpuc_status upload_outline(const gpuc_load *load, gpuc_handle *table, gpuc_error *err)
{
    size_t count = load_column_count(load);
    gpuc_array *arrays = calloc(count, sizeof(*arrays));
    if (!arrays)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < count; i++)
        arrays[i] = (gpuc_array){load_columns(load)[i].name, GPUC_U8, 2, {load->n_rows, 0}};
    gpuc_transfer_options options = {sizeof(options), .device = load->device};
    gpuc_status status =
        gpuc_upload(load->conn, &(gpuc_value){GPUC_TABLE, count, arrays}, &options, table, err);
    free(arrays);
    return status;
}

/* Replaces `*table` with one that has some more of the columns. */
static gpuc_status fill_in(gpuc_load *load, size_t first, size_t count, gpuc_handle *table,
                           gpuc_error *err)
{
    gpuc_handle columns[COLUMNS_AT_ONCE] = {0};
    const char *names[COLUMNS_AT_ONCE];
    gpuc_status status = GPUC_OK;
    for (size_t i = 0; i < count && status == GPUC_OK; i++) {
        names[i] = load_columns(load)[first + i].name;
        status = join_column(load, first + i, &columns[i], err);
    }
    struct script_form form = {"let u = t\n", "u[n#] = h#\n", "u", columns, names, count, *table};
    if (status == GPUC_OK) {
        status = script_run_form(load->conn, &form, table, 1, err);
        gpuc_release(load->conn, form.table, NULL);
    }
    for (size_t i = 0; i < count; i++)
        gpuc_release(load->conn, columns[i], NULL);
    return status;
}

/* `*rows` is the caller's even after a failure. */
static gpuc_status join_rows(gpuc_load *load, gpuc_handle *rows, gpuc_error *err)
{
    if (load->kind == GPUC_ARRAY)
        return join_column(load, 0, rows, err);
    TRY(upload_outline(load, rows, err));
    size_t count = load_column_count(load);
    for (size_t first = 0; first < count; first += COLUMNS_AT_ONCE)
        TRY(fill_in(load, first, MIN(count - first, COLUMNS_AT_ONCE), rows, err));
    return GPUC_OK;
}

/* The name has been found, so it is one that a pipeline can hold. */
static gpuc_status append(const gpuc_load *load, gpuc_handle rows, gpuc_error *err)
{
    gpuc_arg arg = gpuc_arg_handle(strcmp(load->name, "rows") == 0 ? "more" : "rows", rows);
    char *text;
    if (asprintf(&text, "%s = concatenate([%s, %s])", load->name, load->name, arg.name) < 0)
        return FAIL_MEMORY(err);
    gpuc_status status = script_run(load->conn, text, &arg, 1, NULL, 0, err);
    free(text);
    return status;
}

gpuc_status gpuc_load_commit(gpuc_load *load, gpuc_error *err)
{
    TRY(load_claim(load, err));
    if (!load->has_written)
        return FAIL(err, GPUC_E_INVALID, "nothing was written to the load");
    TRY(clash_check_complete(load, err));
    gpuc_handle rows = load->whole;
    load->whole = 0;
    gpuc_status status = rows ? GPUC_OK : join_rows(load, &rows, err);
    if (status == GPUC_OK)
        status = load->existing ? append(load, rows, err)
                                : gpuc_name_bind(load->conn, load->name, rows, err);
    gpuc_release(load->conn, rows, NULL);
    return status;
}
