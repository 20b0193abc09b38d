/* Writes arrays and tables as CSV or TSV, quoting exactly the text that would otherwise read back
 * as something else. An array has a line for each row of its last axis, or for each element if it
 * has fewer than two axes. A table's column with more axes spreads over name[0], name[1] and so on.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/csv/cell.h"
#include "formats/csv/scan.h"
#include "formats/element.h"

struct output_column {
    const gpuc_array *array;
    int64_t width;   /* cells in each line */
    bool has_a_word; /* if so, a reader takes the column for text without quotes */
};

struct csv_writer {
    const struct writing *writing;
    FILE *file;
    char delimiter;
    bool is_terminal;
    struct output_column *columns;
    size_t n_columns;
};

static void write_characters(const struct csv_writer *writer, struct byte_span text)
{
    while (text.size > 0) {
        char shown[UTF8_SHOWN_BYTES];
        if (*text.bytes == '"')
            putc_unlocked('"', writer->file);
        if (writer->is_terminal) {
            utf8_show_next(&text, shown);
            fputs_unlocked(shown, writer->file);
        } else {
            putc_unlocked(*text.bytes++, writer->file);
            text.size--;
        }
    }
}

static void write_text(const struct csv_writer *writer, struct byte_span text, bool quoted)
{
    quoted = quoted || memchr(text.bytes, writer->delimiter, text.size);
    if (quoted)
        putc_unlocked('"', writer->file);
    struct byte_span start = cell_trim(text);
    if (writer->writing->options->spreadsheet && start.size > 0 &&
        (strchr("=+-@\r\n", *start.bytes) || *text.bytes == '\t'))
        putc_unlocked('\'', writer->file);
    write_characters(writer, text);
    if (quoted)
        putc_unlocked('"', writer->file);
}

static void write_cell(const struct csv_writer *writer, const struct output_column *column,
                       int64_t index)
{
    char scratch[ELEMENT_MAX_BYTES];
    struct byte_span text = element_text(column->array, index, scratch);
    if (column->array->type == GPUC_STR)
        write_text(writer, text,
                   cell_is_null(text) || cell_needs_quotes(text) ||
                       (index < column->width && cell_is_dashes(text)) ||
                       (!column->has_a_word && !cell_is_word(text)));
    else if (memchr(text.bytes, writer->delimiter, text.size))
        fprintf(writer->file, "\"%.*s\"", (int)text.size, text.bytes);
    else
        fwrite_unlocked(text.bytes, 1, text.size, writer->file);
}

static bool is_all_null(const struct csv_writer *writer, int64_t row)
{
    for (const struct output_column *column = writer->columns;
         column < writer->columns + writer->n_columns; column++)
        for (int64_t i = 0; i < column->width; i++)
            if (gpuc_array_is_valid(column->array, row * column->width + i))
                return false;
    return true;
}

static void write_row(const struct csv_writer *writer, int64_t row)
{
    int64_t n_cells = 0;
    for (const struct output_column *column = writer->columns;
         column < writer->columns + writer->n_columns; column++)
        for (int64_t index = row * column->width; index < (row + 1) * column->width; index++) {
            if (n_cells++ > 0)
                putc_unlocked(writer->delimiter, writer->file);
            if (gpuc_array_is_valid(column->array, index))
                write_cell(writer, column, index);
        }
    /* A reader would skip bare delimiters, as it does a spreadsheet's empty rows. */
    if (writer->writing->to_named_file && n_cells > 1 && is_all_null(writer, row))
        fputs_unlocked("NA", writer->file);
    putc_unlocked('\n', writer->file);
}

static gpuc_status write_header(const struct csv_writer *writer, struct failure *err)
{
    int64_t n_cells = 0;
    for (const struct output_column *column = writer->columns;
         column < writer->columns + writer->n_columns; column++)
        for (int64_t i = 0; i < column->width; i++) {
            char *name;
            if ((column->array->rank > 1
                     ? asprintf(&name, "%s[%" PRId64 "]", column->array->name, i)
                     : asprintf(&name, "%s", column->array->name)) < 0)
                return FAIL_MEMORY(err);
            if (n_cells++ > 0)
                putc_unlocked(writer->delimiter, writer->file);
            bool would_lose_mark = n_cells == 1 && writer->writing->to_named_file &&
                                   cell_is_marked_name(span_of(name));
            write_text(writer, span_of(name),
                       !*name || would_lose_mark || cell_needs_quotes(span_of(name)));
            free(name);
        }
    putc_unlocked('\n', writer->file);
    return GPUC_OK;
}

/* Each column of cells is read back by itself, so every one needs a word. */
static bool has_a_word(const gpuc_array *array, int64_t width)
{
    int64_t count = array->type == GPUC_STR ? gpuc_array_count(array) : 0;
    for (int64_t first = 0; first < width; first++) {
        char scratch[ELEMENT_MAX_BYTES];
        int64_t i = first;
        while (i < count &&
               !(gpuc_array_is_valid(array, i) && cell_is_word(element_text(array, i, scratch))))
            i += width;
        if (i >= count)
            return false;
    }
    return true;
}

/* Gives the number of lines. */
static int64_t lay_out(const gpuc_value *value, struct output_column *columns)
{
    int64_t n_rows = 0;
    for (size_t i = 0; i < value->n_arrays; i++) {
        const gpuc_array *array = &value->arrays[i];
        int n_row_axes = array->rank > 0;
        if (value->kind == GPUC_ARRAY && array->rank > 2)
            n_row_axes = array->rank - 1;
        int64_t width = array_extent(array, n_row_axes, array->rank);
        columns[i] = (struct output_column){array, width, has_a_word(array, width)};
        n_rows = array_extent(array, 0, n_row_axes);
    }
    return n_rows;
}

static gpuc_status csv_write(const struct writing *writing, char usual, struct failure *err)
{
    const gpuc_value *value = writing->value;
    struct csv_writer writer = {.writing = writing,
                                .file = writing->file,
                                .is_terminal = isatty(fileno(writing->file)),
                                .n_columns = value->n_arrays};
    TRY(csv_delimiter_parse(writing->options->delimiter, usual, &writer.delimiter, err));
    writer.columns = calloc(value->n_arrays + 1, sizeof(*writer.columns));
    if (!writer.columns)
        return FAIL_MEMORY(err);
    int64_t n_rows = lay_out(value, writer.columns);
    bool has_header = value->kind == GPUC_TABLE && !writing->options->no_header;
    gpuc_status status = has_header ? write_header(&writer, err) : GPUC_OK;
    for (int64_t row = 0; status == GPUC_OK && row < n_rows && !ferror_unlocked(writer.file); row++)
        write_row(&writer, row);
    free(writer.columns);
    return status;
}

gpuc_status csv_write_commas(const struct writing *writing, struct failure *err)
{
    return csv_write(writing, ',', err);
}

gpuc_status csv_write_tabs(const struct writing *writing, struct failure *err)
{
    return csv_write(writing, '\t', err);
}
