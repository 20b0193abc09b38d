#include "cli/output/preview.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/output/grid.h"
#include "formats/element.h"

enum {
    MAX_WHOLE_LINES = 30,
    EDGE_LINES = 10,
    MAX_LIST_ITEMS = 4,
    MIN_COLUMN_WIDTH = 3,
    DEFAULT_WIDTH = 80
};

/* An array of two or more axes is shown with a line for each row of its last. */
struct preview {
    const gpuc_value *whole; /* its description */
    bool is_matrix;
    int64_t n_lines;
    int64_t n_values;     /* in each line, of an array */
    gpuc_value *edges[2]; /* the first lines, and the last if any are left out */
    struct grid grid;
};

bool preview_is_wanted(const struct cli *cli, const struct format_options *options)
{
    return cli->to_terminal && !cli->options->json && !options->format;
}

static size_t terminal_width(void)
{
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : DEFAULT_WIDTH;
}

static gpuc_status download_rows(struct cli *cli, gpuc_handle handle, struct preview *preview,
                                 struct failure *err)
{
    gpuc_transfer_options options = {.size = sizeof(options), .any_string_order = true};
    if (preview->n_lines <= MAX_WHOLE_LINES)
        return gpuc_download(cli->conn, handle, &options, &preview->edges[0], &err->library);
    options.n_rows = EDGE_LINES;
    TRY(gpuc_download(cli->conn, handle, &options, &preview->edges[0], &err->library));
    options.first_row = -EDGE_LINES;
    return gpuc_download(cli->conn, handle, &options, &preview->edges[1], &err->library);
}

/* One row of the first axis may hold gigabytes, so the daemon abridges the other axes too. */
static gpuc_status download_corners(struct cli *cli, gpuc_handle handle, struct preview *preview,
                                    struct failure *err)
{
    const gpuc_array *array = preview->whole->arrays;
    bool is_abridged = preview->n_lines > MAX_WHOLE_LINES;
    const gpuc_arg args[] = {
        gpuc_arg_handle("x", handle),
        gpuc_arg_int("lines", preview->n_lines),
        gpuc_arg_int("width", array->shape[array->rank - 1]),
        gpuc_arg_int("edge", is_abridged ? EDGE_LINES : preview->n_lines),
        gpuc_arg_int("shown", preview->n_values),
    };
    gpuc_request request = {
        .size = sizeof(request),
        .text = "let m = reshape(x, [lines, width]); m[:edge, :shown]; m[-edge:, :shown]",
        .args = args,
        .n_args = ARRAY_LEN(args),
    };
    gpuc_job *job = NULL;
    gpuc_status status = cli_request(cli, &request, &job, err);
    for (size_t i = 0; status == GPUC_OK && i < (is_abridged ? 2 : 1); i++)
        status = gpuc_job_download(job, i, NULL, &preview->edges[i], &err->library);
    gpuc_job_free(job);
    return status;
}

static gpuc_status download_edges(struct cli *cli, gpuc_handle handle, struct preview *preview,
                                  struct failure *err)
{
    const gpuc_array *array = preview->whole->arrays;
    preview->is_matrix = preview->whole->kind == GPUC_ARRAY && array->rank >= 2;
    preview->n_lines = value_rows(preview->whole);
    preview->n_values = 1;
    if (!preview->is_matrix)
        return download_rows(cli, handle, preview, err);
    int64_t width = array->shape[array->rank - 1];
    preview->n_lines = array_extent(array, 0, array->rank - 1);
    preview->n_values = MIN(width, (int64_t)preview->grid.max_width / MIN_COLUMN_WIDTH + 1);
    bool needs_cutting =
        preview->n_values < width || (array->rank > 2 && preview->n_lines > MAX_WHOLE_LINES);
    return (needs_cutting ? download_corners : download_rows)(cli, handle, preview, err);
}

static enum alignment alignment_of(const gpuc_array *array)
{
    return type_is_numeral(array->type) ? ALIGN_RIGHT : ALIGN_LEFT;
}

static struct excerpt cell_text(const gpuc_array *array, int64_t index)
{
    char scratch[ELEMENT_MAX_BYTES];
    if (!gpuc_array_is_valid(array, index))
        return excerpt(span_of("null"));
    struct byte_span text = element_text(array, index, scratch);
    if (span_equals(text, "null"))
        return excerpt(span_of("\"null\""));
    return excerpt(text.size > 0 ? text : span_of("\"\""));
}

static void add_table_cell(struct grid *grid, const gpuc_array *array, int64_t row)
{
    if (array->rank < 2) {
        grid_addf(grid, alignment_of(array), "%s", cell_text(array, row).text);
        return;
    }
    char list[MAX_LIST_ITEMS * (EXCERPT_BYTES + 2)] = "";
    char *end = list;
    int64_t width = array_extent(array, 1, array->rank);
    for (int64_t i = 0; i < MIN(width, MAX_LIST_ITEMS); i++)
        end = stpcpy(stpcpy(end, i ? ", " : ""), cell_text(array, row * width + i).text);
    grid_addf(grid, ALIGN_LEFT, "[%s%s]", list, width > MAX_LIST_ITEMS ? ", ..." : "");
}

/* The line's index along each axis but the last. */
static void add_label(struct preview *preview, int64_t line)
{
    const gpuc_array *array = preview->whole->arrays;
    int n_axes = preview->is_matrix ? array->rank - 1 : 1;
    char label[GPUC_MAX_RANK * 24];
    int size = 0;
    for (int axis = 0; axis < n_axes; axis++)
        size += sprintf(label + size, "%s%" PRId64, axis ? ", " : "",
                        line / array_extent(array, axis + 1, n_axes) % array->shape[axis]);
    grid_addf(&preview->grid, ALIGN_RIGHT, "[%s]", label);
}

static void add_lines(struct preview *preview, const gpuc_value *part, int64_t first, int64_t count)
{
    for (int64_t row = 0; row < count; row++) {
        add_label(preview, first + row);
        for (size_t i = 0; part->kind == GPUC_TABLE && i < part->n_arrays; i++)
            add_table_cell(&preview->grid, &part->arrays[i], row);
        for (int64_t i = 0; part->kind == GPUC_ARRAY && i < preview->n_values; i++)
            grid_addf(&preview->grid, alignment_of(part->arrays), "%s",
                      cell_text(part->arrays, row * preview->n_values + i).text);
    }
}

static void add_header(struct grid *grid, const gpuc_value *table)
{
    grid_add(grid, ALIGN_LEFT, span_of(""));
    for (const gpuc_array *array = table->arrays; array < table->arrays + table->n_arrays; array++)
        grid_addf(grid, array->rank < 2 ? alignment_of(array) : ALIGN_LEFT, "%s",
                  excerpt(span_of(array->name)).text);
}

static gpuc_status print_lines(struct preview *preview, struct failure *err)
{
    const gpuc_value *whole = preview->whole;
    struct grid *grid = &preview->grid;
    grid->n_columns = 1 + (whole->kind == GPUC_TABLE ? whole->n_arrays : (size_t)preview->n_values);
    if (whole->kind == GPUC_TABLE)
        add_header(grid, whole);
    add_lines(preview, preview->edges[0], 0, preview->edges[1] ? EDGE_LINES : preview->n_lines);
    if (preview->edges[1]) {
        for (size_t i = 0; i < grid->n_columns; i++)
            grid_add(grid, ALIGN_RIGHT, span_of(i == 0 ? "..." : ""));
        add_lines(preview, preview->edges[1], preview->n_lines - EDGE_LINES, EDGE_LINES);
    }
    TRY(grid_finish(grid, stdout, err));
    if (whole->kind == GPUC_TABLE)
        printf("table[%" PRId64 ", %zu]", preview->n_lines, whole->n_arrays);
    else
        printf("%s%s", gpuc_array_type(whole->arrays).text, shape_label(whole->arrays).text);
    printf("%s%s\n", *whole->device ? " on " : "", whole->device);
    return GPUC_OK;
}

static gpuc_status print_scalar(const gpuc_array *array, struct failure *err)
{
    char scratch[ELEMENT_MAX_BYTES];
    struct grid grid = {.n_columns = 1, .aligned = true};
    grid_add(&grid, ALIGN_LEFT,
             gpuc_array_is_valid(array, 0) ? element_text(array, 0, scratch) : span_of("null"));
    return grid_finish(&grid, stdout, err);
}

gpuc_status preview_print(struct cli *cli, gpuc_handle handle, struct failure *err)
{
    gpuc_value *whole;
    TRY(gpuc_describe(cli->conn, handle, &whole, &err->library));
    struct preview preview = {.whole = whole,
                              .grid = {.aligned = true, .max_width = terminal_width()}};
    gpuc_status status = download_edges(cli, handle, &preview, err);
    if (status == GPUC_OK)
        status = whole->kind == GPUC_ARRAY && whole->arrays->rank == 0
                     ? print_scalar(preview.edges[0]->arrays, err)
                     : print_lines(&preview, err);
    gpuc_value_free(preview.edges[0]);
    gpuc_value_free(preview.edges[1]);
    gpuc_value_free(whole);
    return status;
}
