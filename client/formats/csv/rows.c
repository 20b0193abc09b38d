#include "formats/csv/rows.h"

#include <csv.h>
#include <inttypes.h>

#include "formats/csv/cell.h"
#include "formats/csv/marks.h"

struct splitter {
    struct csv_parser parser;
    struct csv_scan *scan;
    struct failure *err;
    gpuc_status status;
    struct byte_buffer texts; /* of the row so far */
    struct byte_buffer cells;
    bool in_row;   /* libcsv holds part of one */
    bool quoted;   /* the cell so far */
    bool after_cr; /* so that CRLF ends one line */
    int64_t line;
    int64_t inner_lines; /* line ends inside the row's quotes */
};

static bool is_running(const struct splitter *splitter)
{
    return splitter->status == GPUC_OK && !splitter->scan->done;
}

static void hand_over(struct splitter *splitter, const struct csv_row *rows, size_t n_rows)
{
    struct csv_scan *scan = splitter->scan;
    splitter->status = scan->on_rows(scan, rows, n_rows, splitter->err);
    splitter->line = splitter->status == GPUC_OK ? rows[n_rows - 1].line + 1 + splitter->inner_lines
                                                 : scan->failed_line;
}

static void end_row(struct splitter *splitter, int line_end)
{
    struct csv_row row = {splitter->line, splitter->cells.size / sizeof(struct csv_cell),
                          (struct csv_cell *)splitter->cells.data};
    bool completes_crlf = splitter->after_cr && line_end == '\n' && row.n_cells == 0;
    if (is_running(splitter) && !completes_crlf)
        hand_over(splitter, &row, 1);
    splitter->after_cr = line_end == '\r';
    splitter->texts.size = splitter->cells.size = 0;
    splitter->inner_lines = 0;
}

static void on_cell(void *bytes, size_t size, void *context)
{
    struct splitter *splitter = context;
    struct span text = {bytes, size};
    if (!splitter->quoted)
        text = cell_trim(text);
    struct csv_cell cell = {{NULL, text.size}, splitter->quoted};
    if (!buffer_reserve(&splitter->texts, splitter->texts.size + text.size + TEXT_PADDING_BYTES) ||
        !buffer_append(&splitter->texts, text.bytes, text.size) ||
        !buffer_append(&splitter->cells, &cell, sizeof(cell)))
        splitter->status = FAIL_MEMORY(splitter->err);
    for (size_t i = 0; splitter->quoted && i < size; i++)
        splitter->inner_lines += text.bytes[i] == '\n';
    splitter->quoted = false;
}

static void on_line_end(int character, void *context)
{
    struct splitter *splitter = context;
    struct csv_cell *cells = (struct csv_cell *)splitter->cells.data;
    const char *text = splitter->texts.data;
    for (size_t i = 0; is_running(splitter) && i < splitter->cells.size / sizeof(*cells); i++) {
        cells[i].text.bytes = text;
        text += cells[i].text.size;
    }
    end_row(splitter, character);
}

static void splitter_init(struct splitter *splitter, struct csv_scan *scan, struct failure *err)
{
    *splitter = (struct splitter){.scan = scan, .err = err, .line = 1};
    csv_init(&splitter->parser, CSV_REPALL_NL);
    csv_set_delim(&splitter->parser, (unsigned char)scan->delimiter);
    csv_set_blk_size(&splitter->parser, TEXT_CHUNK_BYTES);
    scan->done = false;
}

static void parse(struct splitter *splitter, const char *bytes, size_t size)
{
    if (!is_running(splitter) ||
        csv_parse(&splitter->parser, bytes, size, on_cell, on_line_end, splitter) == size ||
        !is_running(splitter))
        return;
    splitter->status = csv_error(&splitter->parser) != CSV_EPARSE
                           ? FAIL_MEMORY(splitter->err)
                           : FAIL(splitter->err, GPUC_E_SYNTAX,
                                  "text follows a closing quote; inside quotes, write \" as \"\"");
}

/* Strict inside quotes, where a slip would swallow the rows below; lenient outside, for 5" nails.
 */
static void match_strictness(struct csv_parser *parser)
{
    csv_set_opts(parser, CSV_REPALL_NL | (parser->quoted ? CSV_STRICT | CSV_STRICT_FINI : 0));
}

/* libcsv does not tell a callback whether its field was quoted, but its state does tell between
 * calls. So each quote is fed by itself. */
static void split_with_libcsv(struct splitter *splitter, struct span text)
{
    const char *end = text.bytes + text.size;
    for (const char *at = text.bytes; at < end && is_running(splitter);) {
        const char *quote = memchr(at, '"', (size_t)(end - at));
        parse(splitter, at, (size_t)((quote ? quote : end) - at));
        match_strictness(&splitter->parser);
        if (!quote)
            return;
        parse(splitter, quote, 1);
        match_strictness(&splitter->parser);
        splitter->quoted = splitter->parser.quoted;
        at = quote + 1;
    }
}

/* Takes the cell that begins at `start`. Gives the mark after it, or NULL if libcsv must decide. */
static inline const char *cut_cell(struct marks *marks, const char *start, struct csv_cell *cell)
{
    const char *mark = marks_next(marks);
    if (mark && *mark != '"') {
        *cell = (struct csv_cell){cell_trim((struct span){start, (size_t)(mark - start)}), false};
        return mark;
    }
    if (mark != start)
        return NULL;
    do
        mark = marks_next(marks);
    while (mark && *mark == marks->delimiter);
    if (!mark || *mark != '"' || marks_next(marks) != mark + 1 || mark[1] == '"')
        return NULL;
    *cell = (struct csv_cell){{start + 1, (size_t)(mark - start - 1)}, true};
    return mark + 1;
}

/* Gives where the next line begins, or NULL if libcsv must split this one. */
static inline const char *cut_line(struct marks *marks, const char *start, struct csv_cell *cells,
                                   size_t *n_cells)
{
    struct csv_cell *last = cells;
    const char *mark;
    for (; (mark = cut_cell(marks, start, last)) && *mark == marks->delimiter; last++)
        start = mark + 1;
    if (!mark || (*mark == '\r' && (marks_next(marks) != ++mark || *mark != '\n')))
        return NULL;
    bool is_blank = last == cells && last->text.size == 0 && !last->quoted;
    *n_cells = is_blank ? 0 : (size_t)(last + 1 - cells);
    return mark + 1;
}

/* Hands over a batch of the lines that begin `text`, and gives how many bytes they had. */
static size_t split_in_place(struct splitter *splitter, struct span text)
{
    if (!buffer_reserve(&splitter->cells, text.size * sizeof(struct csv_cell))) {
        splitter->status = FAIL_MEMORY(splitter->err);
        return 0;
    }
    struct csv_cell *cells = (struct csv_cell *)splitter->cells.data;
    struct csv_row rows[CSV_BATCH_ROWS];
    struct marks marks = marks_start(text, splitter->scan->delimiter);
    const char *start = text.bytes;
    size_t n_rows = 0;
    for (size_t n_cells; n_rows < CSV_BATCH_ROWS; n_rows++, cells += n_cells) {
        const char *next = cut_line(&marks, start, cells, &n_cells);
        if (!next)
            break;
        rows[n_rows] = (struct csv_row){splitter->line + (int64_t)n_rows, n_cells, cells};
        start = next;
    }
    if (n_rows > 0)
        hand_over(splitter, rows, n_rows);
    return (size_t)(start - text.bytes);
}

/* `text` is padded. */
static void splitter_feed(struct splitter *splitter, struct span text)
{
    while (text.size > 0 && is_running(splitter)) {
        size_t size = splitter->in_row ? 0 : split_in_place(splitter, text);
        if (size == 0) {
            const char *line_feed = memchr(text.bytes, '\n', text.size);
            size = line_feed ? (size_t)(line_feed + 1 - text.bytes) : text.size;
            split_with_libcsv(splitter, (struct span){text.bytes, size});
            splitter->in_row = !line_feed || splitter->parser.quoted;
        }
        text = (struct span){text.bytes + size, text.size - size};
    }
}

static gpuc_status splitter_fini(struct splitter *splitter)
{
    if (is_running(splitter) && csv_fini(&splitter->parser, on_cell, on_line_end, splitter) != 0)
        splitter->status = FAIL(splitter->err, GPUC_E_SYNTAX, "a quote is never closed");
    csv_free(&splitter->parser);
    free(splitter->texts.data);
    free(splitter->cells.data);
    return splitter->status;
}

gpuc_status csv_scan_file(const struct reading *reading, struct csv_scan *scan, struct failure *err)
{
    struct text_stream *stream;
    TRY(text_stream_new(&reading->input, reading->options->encoding, &stream, err));
    struct splitter splitter;
    splitter_init(&splitter, scan, err);
    for (struct span chunk; is_running(&splitter);) {
        splitter.status = text_stream_next(stream, &chunk, err);
        if (splitter.status != GPUC_OK || chunk.size == 0)
            break;
        splitter_feed(&splitter, chunk);
        if (reading->options->progress &&
            !reading->options->progress(text_stream_position(stream), reading->input.size_bytes))
            splitter.status = FAIL(err, GPUC_E_CANCELLED, "interrupted");
    }
    scan->guessed_windows |= stream->guessed_windows;
    text_stream_free(stream);
    if (splitter_fini(&splitter) != GPUC_OK)
        failure_set(err, "line %" PRId64 ": %s", splitter.line, failure_message(err));
    return splitter.status;
}

struct list_context {
    struct dataset *dataset;
    struct csv_list *list;
};

static gpuc_status on_list(struct csv_scan *scan, const struct csv_row *row, size_t n_rows,
                           struct failure *err)
{
    (void)n_rows; /* only the first counts */
    struct list_context *context = scan->context;
    char **items = dataset_alloc(context->dataset, row->n_cells, sizeof(*items));
    if (!items)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < row->n_cells; i++) {
        struct span text = row->cells[i].text;
        items[i] = dataset_adopt(context->dataset, strndup(text.bytes, text.size));
        if (!items[i])
            return FAIL_MEMORY(err);
    }
    *context->list = (struct csv_list){row->n_cells, items};
    scan->done = true;
    return GPUC_OK;
}

gpuc_status csv_list_parse(const char *text, struct dataset *dataset, struct csv_list *list,
                           struct failure *err)
{
    *list = (struct csv_list){0};
    struct list_context context = {dataset, list};
    struct csv_scan scan = {.delimiter = ',', .on_rows = on_list, .context = &context};
    struct splitter splitter;
    splitter_init(&splitter, &scan, err);
    split_with_libcsv(&splitter, span_of(text ? text : ""));
    if (splitter_fini(&splitter) == GPUC_E_SYNTAX)
        return FAIL_USAGE(err, "in the list '%s': %s", text, failure_message(err));
    return splitter.status;
}

gpuc_status csv_delimiter_parse(const char *flag, char fallback, char *delimiter,
                                struct failure *err)
{
    *delimiter = fallback;
    if (flag && (strcmp(flag, "tab") == 0 || strcmp(flag, "\\t") == 0))
        *delimiter = '\t';
    else if (flag && strlen(flag) == 1 && !strchr("\"\r\n", *flag) && (uint8_t)*flag < 0x80)
        *delimiter = *flag;
    else if (flag)
        return FAIL_USAGE(err, "--delimiter takes one ASCII character or 'tab', not '%s'", flag);
    return GPUC_OK;
}
