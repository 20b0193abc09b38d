#include "column.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "script.h"

enum {
    MAX_JOINED = 1024 /* pieces in one request */
};

gpuc_array form_of(const gpuc_array *array)
{
    gpuc_array form = {.type = array->type,
                       .rank = array->rank,
                       .precision = array->precision,
                       .scale = array->scale};
    memcpy(form.shape, array->shape, sizeof(form.shape));
    return form;
}

bool form_rows_match(const gpuc_array *a, const gpuc_array *b)
{
    return a->rank == b->rank &&
           memcmp(a->shape + 1, b->shape + 1, (size_t)(a->rank - 1) * sizeof(*a->shape)) == 0;
}

bool form_types_match(const gpuc_array *a, const gpuc_array *b)
{
    return strcmp(gpuc_array_type(a).text, gpuc_array_type(b).text) == 0;
}

struct form_label form_label(const gpuc_array *form)
{
    struct form_label label;
    char *end = stpcpy(label.text, gpuc_array_type(form).text);
    for (int axis = 1; axis < form->rank; axis++)
        end += sprintf(end, "%s%" PRId64 "%s", axis == 1 ? "[" : ", ", form->shape[axis],
                       axis == form->rank - 1 ? "]" : "");
    return label;
}

static struct load_piece *pieces_of(const struct load_column *column)
{
    return (struct load_piece *)column->pieces.data;
}

static size_t count_pieces(const struct load_column *column)
{
    return column->pieces.size / sizeof(struct load_piece);
}

static int64_t end_of(const struct load_piece *piece)
{
    return piece->first_row + piece->form.shape[0];
}

/* Takes the piece's handle. */
static gpuc_status insert(struct load_column *column, gpuc_connection *conn, size_t index,
                          struct load_piece piece, gpuc_error *err)
{
    size_t n_later = count_pieces(column) - index;
    if (!buffer_append(&column->pieces, &piece, sizeof(piece))) {
        gpuc_release(conn, piece.handle, NULL);
        return FAIL_MEMORY(err);
    }
    struct load_piece *place = pieces_of(column) + index;
    memmove(place + 1, place, n_later * sizeof(piece));
    *place = piece;
    return GPUC_OK;
}

static void remove_pieces(struct load_column *column, gpuc_connection *conn, size_t first,
                          size_t end)
{
    if (first == end)
        return;
    struct load_piece *pieces = pieces_of(column);
    for (size_t i = first; i < end; i++)
        gpuc_release(conn, pieces[i].handle, NULL);
    memmove(pieces + first, pieces + end, (count_pieces(column) - end) * sizeof(*pieces));
    column->pieces.size -= (end - first) * sizeof(*pieces);
}

/* Makes `row` a place where no piece goes on, and gives the first piece that follows it. */
static gpuc_status cut_at(struct load_column *column, gpuc_connection *conn, int64_t row,
                          size_t *index, gpuc_error *err)
{
    for (*index = count_pieces(column);
         *index > 0 && pieces_of(column)[*index - 1].first_row >= row;)
        --*index;
    struct load_piece *above = *index > 0 ? &pieces_of(column)[*index - 1] : NULL;
    if (!above || end_of(above) <= row)
        return GPUC_OK;
    int64_t n_above = row - above->first_row;
    gpuc_arg args[] = {gpuc_arg_handle("x", above->handle), gpuc_arg_int("n", n_above)};
    gpuc_handle halves[2];
    TRY(script_run(conn, "x[:n]; x[n:]", args, 2, halves, 2, err));
    gpuc_release(conn, above->handle, NULL);
    struct load_piece below = {row, above->form, halves[1]};
    below.form.shape[0] -= n_above;
    above->form.shape[0] = n_above;
    above->handle = halves[0];
    return insert(column, conn, *index, below, err);
}

gpuc_status load_column_place(struct load_column *column, gpuc_connection *conn,
                              struct load_piece piece, gpuc_error *err)
{
    size_t first, end;
    gpuc_status status = cut_at(column, conn, piece.first_row, &first, err);
    if (status == GPUC_OK)
        status = cut_at(column, conn, end_of(&piece), &end, err);
    if (status != GPUC_OK) {
        gpuc_release(conn, piece.handle, NULL);
        return status;
    }
    remove_pieces(column, conn, first, end);
    return piece.handle ? insert(column, conn, first, piece, err) : GPUC_OK;
}

static gpuc_status check_alike(const struct load_column *column, gpuc_error *err)
{
    const struct load_piece *first = pieces_of(column);
    for (size_t i = 1; i < count_pieces(column); i++) {
        const struct load_piece *other = first + i;
        if (!form_types_match(&first->form, &other->form) ||
            !form_rows_match(&first->form, &other->form))
            return FAIL(err, GPUC_E_TYPE, "row %" PRId64 " is %s, but row %" PRId64 " is %s",
                        first->first_row, form_label(&first->form).text, other->first_row,
                        form_label(&other->form).text);
    }
    return GPUC_OK;
}

/* Memory that is never written costs the host nothing. */
static gpuc_status upload_nulls(gpuc_connection *conn, const char *device, struct load_piece *piece,
                                gpuc_error *err)
{
    gpuc_array nulls = piece->form;
    size_t count = (size_t)gpuc_array_count(&nulls);
    void *zeros = calloc(count + 1, MAX(gpuc_type_size(nulls.type), 1));
    if (!zeros)
        return FAIL_MEMORY(err);
    nulls.data = zeros;
    nulls.validity = count ? zeros : NULL;
    gpuc_transfer_options options = {sizeof(options), .device = device};
    gpuc_status status =
        gpuc_upload(conn, &(gpuc_value){GPUC_ARRAY, 1, &nulls}, &options, &piece->handle, err);
    free(zeros);
    return status;
}

static gpuc_status fill_gaps(struct load_column *column, gpuc_connection *conn, const char *device,
                             int64_t n_rows, gpuc_error *err)
{
    struct load_piece gap = {0, count_pieces(column) ? pieces_of(column)->form : column->form};
    for (size_t i = 0; gap.first_row < n_rows || i == 0; i++) {
        int64_t next_row = i < count_pieces(column) ? pieces_of(column)[i].first_row : n_rows;
        gap.form.shape[0] = next_row - gap.first_row;
        if (gap.form.shape[0] > 0 || n_rows == 0) {
            TRY(upload_nulls(conn, device, &gap, err));
            TRY(insert(column, conn, i, gap, err));
        }
        gap.first_row = end_of(&pieces_of(column)[i]);
    }
    return GPUC_OK;
}

/* Makes one piece of `count`. */
static gpuc_status join_run(struct load_column *column, gpuc_connection *conn, size_t first,
                            size_t count, gpuc_error *err)
{
    gpuc_handle handles[MAX_JOINED];
    for (size_t i = 0; i < count; i++)
        handles[i] = pieces_of(column)[first + i].handle;
    struct load_piece joined = pieces_of(column)[first];
    joined.form.shape[0] = end_of(&pieces_of(column)[first + count - 1]) - joined.first_row;
    struct script_form form = {"concatenate([", "h#, ", "])", handles, .n_items = count};
    TRY(script_run_form(conn, &form, &joined.handle, 1, err));
    remove_pieces(column, conn, first, first + count);
    return insert(column, conn, first, joined, err);
}

gpuc_status load_column_join(struct load_column *column, gpuc_connection *conn, const char *device,
                             int64_t n_rows, gpuc_handle *joined, gpuc_error *err)
{
    TRY(check_alike(column, err));
    TRY(fill_gaps(column, conn, device, n_rows, err));
    while (count_pieces(column) > 1)
        for (size_t i = 0; i + 1 < count_pieces(column); i++)
            TRY(join_run(column, conn, i, MIN(count_pieces(column) - i, MAX_JOINED), err));
    *joined = pieces_of(column)->handle;
    column->pieces.size = 0;
    return GPUC_OK;
}

void load_column_fini(struct load_column *column, gpuc_connection *conn)
{
    remove_pieces(column, conn, 0, count_pieces(column));
    free(column->pieces.data);
    free(column->name);
}
