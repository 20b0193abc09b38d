/* Beginning a load, and writing to it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "clash.h"
#include "script.h"

/* What one write holds until it ends. The first two have an item for each of its arrays. */
struct load_write {
    size_t *positions;
    bool *is_blank;
    gpuc_array *sent; /* the arrays that are not blank */
    const char **sent_names;
    gpuc_handle *handles; /* of those, until their columns take them */
    size_t n_sent;
    gpuc_handle table; /* that they were uploaded as */
};

/* An append has no columns but its table's, and gives a later position for any other. */
static gpuc_status find_column(gpuc_load *load, const char *name, bool may_add, size_t *position,
                               gpuc_error *err)
{
    name = name && load->kind == GPUC_TABLE ? name : "";
    int32_t code;
    if (dictionary_code(&load->names, name, strlen(name), &code) != GPUC_OK)
        return FAIL_MEMORY(err);
    *position = (size_t)code;
    if (*position < load_column_count(load) || !may_add)
        return GPUC_OK;
    struct load_column column = {strdup(name)};
    if (column.name && buffer_append(&load->columns, &column, sizeof(column)))
        return GPUC_OK;
    free(column.name);
    return FAIL_MEMORY(err);
}

static gpuc_status find_existing(gpuc_load *load, const char **device, gpuc_error *err)
{
    gpuc_status status = gpuc_name_describe(load->conn, load->name, &load->existing, err);
    if (status == GPUC_E_NOT_FOUND && err)
        error_set(err, status, "cannot append: %s", err->message);
    TRY(status);
    const gpuc_value *existing = load->existing;
    if (existing->kind > GPUC_TABLE || existing->arrays->rank == 0)
        return FAIL(err, GPUC_E_TYPE, "cannot append: '%s' is no table, nor an array with rows",
                    load->name);
    if (*device && **device && strcmp(*device, existing->device) != 0)
        return FAIL(err, GPUC_E_DEVICE, "cannot append on %s: '%s' is on %s", *device, load->name,
                    existing->device);
    *device = existing->device;
    load->kind = existing->kind;
    for (size_t i = 0, position; i < existing->n_arrays; i++) {
        TRY(find_column(load, existing->arrays[i].name, true, &position, err));
        load_columns(load)[position].form = form_of(&existing->arrays[i]);
    }
    return GPUC_OK;
}

static gpuc_status begin(gpuc_load *load, const char *name, const gpuc_load_options *theirs,
                         gpuc_error *err)
{
    gpuc_load_options options;
    TRY(options_read(&options, sizeof(options), theirs, err));
    if (options.flags & ~(uint64_t)GPUC_APPEND)
        return FAIL(err, GPUC_E_UNSUPPORTED, "a flag is set that this libgpuc does not know");
    load->name = strdup(name);
    if (!load->name)
        return FAIL_MEMORY(err);
    if (options.flags & GPUC_APPEND)
        TRY(find_existing(load, &options.device, err));
    load->device = options.device ? strdup(options.device) : NULL;
    return options.device && !load->device ? FAIL_MEMORY(err) : GPUC_OK;
}

gpuc_status gpuc_load_new(gpuc_connection *conn, const char *name, const gpuc_load_options *options,
                          gpuc_load **load, gpuc_error *err)
{
    REQUIRE(err, load);
    *load = NULL;
    REQUIRE(err, conn);
    REQUIRE(err, name);
    gpuc_load *fresh = calloc(1, sizeof(*fresh));
    if (!fresh)
        return FAIL_MEMORY(err);
    fresh->conn = conn;
    gpuc_status status = begin(fresh, name, options, err);
    if (status == GPUC_OK)
        *load = fresh;
    else
        gpuc_load_free(fresh);
    return status;
}

const gpuc_value *gpuc_load_existing(const gpuc_load *load)
{
    return load ? load->existing : NULL;
}

void gpuc_load_free(gpuc_load *load)
{
    if (!load)
        return;
    for (size_t i = 0; i < load_column_count(load); i++)
        load_column_fini(&load_columns(load)[i], load->conn);
    gpuc_release(load->conn, load->whole, NULL);
    gpuc_flush(load->conn, NULL);
    free(load->columns.data);
    dictionary_fini(&load->names);
    gpuc_value_free(load->existing);
    free(load->name);
    free(load->device);
    free(load);
}

/* An array with one axis less than that which it is appended to is a single row of it. */
static bool as_one_row(const gpuc_load *load, const gpuc_value *rows, gpuc_array *row)
{
    if (!load->existing || load->kind != GPUC_ARRAY || rows->kind != GPUC_ARRAY ||
        rows->n_arrays != 1 || !rows->arrays ||
        rows->arrays->rank != load->existing->arrays->rank - 1)
        return false;
    *row = *rows->arrays;
    memcpy(row->shape + 1, rows->arrays->shape, (size_t)row->rank++ * sizeof(*row->shape));
    row->shape[0] = 1;
    return true;
}

static gpuc_status check_rows(gpuc_load *load, int64_t first_row, const gpuc_value *rows,
                              gpuc_error *err)
{
    if (rows->kind > GPUC_TABLE || rows->n_arrays == 0 ||
        (rows->kind == GPUC_ARRAY && rows->n_arrays > 1))
        return FAIL(err, GPUC_E_INVALID, "rows are an array, or a table with some columns");
    REQUIRE(err, rows->arrays);
    if (load_column_count(load) > 0 && rows->kind != load->kind)
        return FAIL(err, GPUC_E_TYPE, "'%s' is %s, but the new rows are %s", load->name,
                    load->kind == GPUC_TABLE ? "a table" : "an array",
                    load->kind == GPUC_TABLE ? "an array" : "a table");
    load->kind = rows->kind;
    for (const gpuc_array *array = rows->arrays; array < rows->arrays + rows->n_arrays; array++)
        if (array->rank < 1 || array->rank > GPUC_MAX_RANK || gpuc_array_count(array) < 0 ||
            array->shape[0] != rows->arrays->shape[0] || array->validity_offset < 0)
            return FAIL(err, GPUC_E_SHAPE, "rows need 1 to %d axes, and must agree in the first",
                        GPUC_MAX_RANK);
    int64_t n_rows = rows->arrays->shape[0];
    if (first_row < 0 || n_rows < 0 || first_row > INT64_MAX - n_rows)
        return FAIL(err, GPUC_E_RANGE, "%" PRId64 " rows cannot start at row %" PRId64, n_rows,
                    first_row);
    load->n_rows = MAX(load->n_rows, first_row + n_rows);
    return GPUC_OK;
}

static bool has_only_nulls(const gpuc_array *array)
{
    int64_t count = gpuc_array_count(array), n_nulls = 0;
    while (n_nulls < count && !gpuc_array_is_valid(array, n_nulls))
        n_nulls++;
    return n_nulls == count;
}

static gpuc_status sort_out(gpuc_load *load, const gpuc_value *rows, struct load_write *write,
                            gpuc_error *err)
{
    for (size_t i = 0; i < rows->n_arrays; i++) {
        const gpuc_array *array = &rows->arrays[i];
        TRY(find_column(load, array->name, !load->existing, &write->positions[i], err));
        write->is_blank[i] = has_only_nulls(array);
        if (write->is_blank[i])
            continue;
        write->sent_names[write->n_sent] = array->name ? array->name : "";
        write->sent[write->n_sent++] = *array;
    }
    return load->existing ? clash_check_rows(load, rows, write->positions, write->is_blank, err)
                          : GPUC_OK;
}

static gpuc_status upload_columns(gpuc_load *load, struct load_write *write,
                                  const gpuc_transfer_options *theirs, gpuc_error *err)
{
    gpuc_transfer_options options;
    TRY(options_read(&options, sizeof(options), theirs, err));
    options.size = sizeof(options);
    options.device = load->device;
    gpuc_value sent = {load->kind, write->n_sent, write->sent};
    if (load->kind == GPUC_ARRAY)
        return gpuc_upload(load->conn, &sent, &options, write->handles, err);
    TRY(gpuc_upload(load->conn, &sent, &options, &write->table, err));
    struct script_form form = {
        "", "t[n#]\n", "", NULL, write->sent_names, write->n_sent, write->table, .is_queued = true};
    return script_run_form(load->conn, &form, write->handles, write->n_sent, err);
}

/* Replaces the piece's handle, with 0 after a failure. */
static gpuc_status cast_piece(const gpuc_load *load, const struct load_column *column,
                              struct load_piece *piece, gpuc_error *err)
{
    gpuc_type_label type = gpuc_array_type(&column->form);
    gpuc_arg args[] = {gpuc_arg_handle("x", piece->handle), gpuc_arg_string("type", type.text)};
    gpuc_status status = script_run(load->conn, "cast(x, type)", args, 2, &piece->handle, 1, err);
    gpuc_release(load->conn, args[0].as.handle, NULL);
    if (status == GPUC_E_VALUE)
        return FAIL(err, status, "%s%s%s is %s in '%s', which cannot hold every %s of the new rows",
                    load->kind == GPUC_TABLE ? "column '" : "a row", column->name,
                    load->kind == GPUC_TABLE ? "'" : "", type.text, load->name,
                    gpuc_array_type(&piece->form).text);
    gpuc_array_set_type(&piece->form, type.text);
    return status;
}

/* Lists that are all null have no length, so they do not displace a form that has one. */
static void take_form(struct load_column *column, const gpuc_array *array)
{
    gpuc_array row = form_of(array);
    row.shape[0] = 1;
    if (!column->is_written || gpuc_array_count(&row) > 0)
        column->form = row;
}

static gpuc_status write_rows(gpuc_load *load, int64_t first_row, const gpuc_value *rows,
                              struct load_write *write, const gpuc_transfer_options *options,
                              gpuc_error *err)
{
    TRY(sort_out(load, rows, write, err));
    if (write->n_sent > 0)
        TRY(upload_columns(load, write, options, err));
    bool is_whole =
        !load->has_written && first_row == 0 && write->n_sent == load_column_count(load);
    load->has_written = true;
    for (size_t i = 0, n_taken = 0; i < rows->n_arrays; i++) {
        struct load_column *column = &load_columns(load)[write->positions[i]];
        struct load_piece piece = {first_row, form_of(&rows->arrays[i])};
        if (!write->is_blank[i]) {
            piece.handle = write->handles[n_taken];
            write->handles[n_taken++] = 0;
        }
        if (!load->existing) {
            take_form(column, &rows->arrays[i]);
        } else if (piece.handle && !form_types_match(&piece.form, &column->form)) {
            is_whole = false;
            TRY(cast_piece(load, column, &piece, err));
        }
        column->is_written = true;
        TRY(load_column_place(column, load->conn, piece, err));
    }
    gpuc_release(load->conn, load->whole, NULL);
    load->whole = is_whole ? write->table : 0;
    write->table = is_whole ? 0 : write->table;
    return GPUC_OK;
}

gpuc_status gpuc_load_write(gpuc_load *load, int64_t first_row, const gpuc_value *rows,
                            const gpuc_transfer_options *options, gpuc_error *err)
{
    TRY(load_claim(load, err));
    REQUIRE(err, rows);
    gpuc_array row;
    gpuc_value one_row = {GPUC_ARRAY, 1, &row};
    if (as_one_row(load, rows, &row))
        rows = &one_row;
    TRY(check_rows(load, first_row, rows, err));
    size_t count = rows->n_arrays;
    struct load_write write = {calloc(count, sizeof(size_t)), calloc(count, sizeof(bool)),
                               calloc(count, sizeof(gpuc_array)),
                               (const char **)calloc(count, sizeof(char *)),
                               calloc(count, sizeof(gpuc_handle))};
    gpuc_status status =
        write.positions && write.is_blank && write.sent && write.sent_names && write.handles
            ? write_rows(load, first_row, rows, &write, options, err)
            : FAIL_MEMORY(err);
    for (size_t i = 0; i < write.n_sent; i++)
        gpuc_release(load->conn, write.handles[i], NULL);
    gpuc_release(load->conn, write.table, NULL);
    free(write.positions);
    free(write.is_blank);
    free(write.sent);
    free((void *)write.sent_names);
    free(write.handles);
    load->has_ended = status != GPUC_OK;
    return status;
}
