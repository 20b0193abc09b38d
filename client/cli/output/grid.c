#include "cli/output/grid.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/param.h>

#include "formats/csv/cell.h"

enum {
    GAP = 2
};

static const char ellipsis[] = "...";

struct grid_cell {
    struct byte_buffer text; /* as it is to be printed */
    size_t width;
    enum alignment alignment;
};

static bool make_shown(struct grid_cell *cell, struct byte_span text)
{
    while (text.size > 0) {
        char shown[UTF8_SHOWN_BYTES];
        cell->width += (size_t)utf8_show_next(&text, shown);
        if (!buffer_append(&cell->text, shown, strlen(shown)))
            return false;
    }
    return true;
}

static bool make_csv(struct grid_cell *cell, struct byte_span text)
{
    size_t n_quotes = cell_needs_quotes(text);
    bool fits = buffer_append(&cell->text, "\"", n_quotes);
    for (size_t i = 0; i < text.size && fits; i++)
        fits = buffer_append(&cell->text, "\"", text.bytes[i] == '"') &&
               buffer_append(&cell->text, &text.bytes[i], 1);
    return fits && buffer_append(&cell->text, "\"", n_quotes);
}

void grid_add(struct grid *grid, enum alignment alignment, struct byte_span text)
{
    struct grid_cell cell = {.alignment = alignment};
    if (!(grid->aligned ? make_shown : make_csv)(&cell, text) ||
        !buffer_append(&cell.text, "", 1) || !buffer_append(&grid->cells, &cell, sizeof(cell))) {
        free(cell.text.data);
        grid->out_of_memory = true;
    }
}

void grid_addf(struct grid *grid, enum alignment alignment, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    int size = vasprintf(&text, format, args);
    va_end(args);
    if (size < 0) {
        grid->out_of_memory = true;
        return;
    }
    grid_add(grid, alignment, span_of(text));
    free(text);
}

void grid_add_bytes(struct grid *grid, uint64_t size_bytes)
{
    if (!grid->aligned || size_bytes < 1024) {
        grid_addf(grid, ALIGN_RIGHT, "%" PRIu64 "%s", size_bytes, grid->aligned ? " B" : "");
        return;
    }
    int power = (63 - __builtin_clzll(size_bytes)) / 10;
    grid_addf(grid, ALIGN_RIGHT, "%.1f %ciB",
              (double)size_bytes / (double)(UINT64_C(1) << (10 * power)), " KMGTPE"[power]);
}

void grid_add_header(struct grid *grid, const char *names)
{
    for (grid->n_columns = 0; *names; grid->n_columns++) {
        bool is_right = *names == '>';
        struct byte_span name = {names + is_right, strcspn(names + is_right, " ")};
        grid_add(grid, is_right ? ALIGN_RIGHT : ALIGN_LEFT, name);
        names = name.bytes + name.size + (name.bytes[name.size] == ' ');
    }
}

/* The first column is shown however wide it is. */
static size_t count_fitting(const struct grid *grid, const size_t *widths)
{
    size_t end = widths[0];
    for (size_t i = 1; i < grid->n_columns && grid->max_width > 0; i++) {
        end += GAP + widths[i];
        if (end + (i + 1 < grid->n_columns ? GAP + strlen(ellipsis) : 0) > grid->max_width)
            return i;
    }
    return grid->n_columns;
}

static void print_aligned(const struct grid *grid, const struct grid_cell *row,
                          const size_t *widths, FILE *file)
{
    size_t n_shown = count_fitting(grid, widths);
    size_t owed = 0; /* spaces wait for text to follow them, so that none trail */
    for (size_t i = 0; i < n_shown; i++) {
        size_t spare = widths[i] - row[i].width;
        bool is_right = row[i].alignment == ALIGN_RIGHT;
        owed += is_right ? spare : 0;
        if (*row[i].text.data) {
            fprintf(file, "%*s%s", (int)owed, "", row[i].text.data);
            owed = 0;
        }
        owed += (is_right ? 0 : spare) + GAP;
    }
    if (n_shown < grid->n_columns)
        fprintf(file, "%*s%s", (int)owed, "", ellipsis);
}

static void print_csv(const struct grid *grid, const struct grid_cell *row, FILE *file)
{
    for (size_t i = 0; i < grid->n_columns; i++)
        fprintf(file, "%s%s", i ? "," : "", row[i].text.data);
}

gpuc_status grid_finish(struct grid *grid, FILE *file, struct failure *err)
{
    struct grid_cell *cells = (struct grid_cell *)grid->cells.data;
    size_t n_cells = grid->cells.size / sizeof(*cells);
    size_t *widths = grid->out_of_memory ? NULL : calloc(grid->n_columns + 1, sizeof(*widths));
    for (size_t i = 0; widths && i < n_cells; i++)
        widths[i % grid->n_columns] = MAX(widths[i % grid->n_columns], cells[i].width);
    for (size_t i = 0; widths && i < n_cells; i += grid->n_columns) {
        if (grid->aligned)
            print_aligned(grid, &cells[i], widths, file);
        else
            print_csv(grid, &cells[i], file);
        fputc('\n', file);
    }
    for (size_t i = 0; i < n_cells; i++)
        free(cells[i].text.data);
    free(buffer_take(&grid->cells));
    gpuc_status status = widths ? GPUC_OK : FAIL_MEMORY(err);
    free(widths);
    return status;
}
