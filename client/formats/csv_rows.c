#include "formats/csv_rows.h"

#include <csv.h>
#include <endian.h>
#include <inttypes.h>

#include "formats/csv_cell.h"
#include "formats/text_stream.h"

struct splitter {
    struct csv_parser parser;
    struct csv_scan *scan;
    struct failure *err;
    gpuc_status status;
    struct buffer texts; /* of the row so far */
    struct buffer cells;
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

static inline void add_cell(struct splitter *splitter, struct csv_cell cell)
{
    struct buffer *cells = &splitter->cells;
    if (cells->capacity - cells->size < sizeof(cell) &&
        !buffer_reserve(cells, cells->size + sizeof(cell))) {
        splitter->status = FAIL_MEMORY(splitter->err);
        return;
    }
    *(struct csv_cell *)(cells->data + cells->size) = cell;
    cells->size += sizeof(cell);
}

static void end_row(struct splitter *splitter, int line_end)
{
    struct csv_row row = {splitter->line, splitter->cells.size / sizeof(struct csv_cell),
                          (struct csv_cell *)splitter->cells.data};
    bool completes_crlf = splitter->after_cr && line_end == '\n' && row.n_cells == 0;
    if (is_running(splitter) && !completes_crlf) {
        splitter->status = splitter->scan->on_row(splitter->scan, &row, splitter->err);
        splitter->line += splitter->status == GPUC_OK ? 1 + splitter->inner_lines : 0;
    }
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
    if (!buffer_append(&splitter->texts, text.bytes, text.size))
        splitter->status = FAIL_MEMORY(splitter->err);
    add_cell(splitter, (struct csv_cell){{NULL, text.size}, splitter->quoted});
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

/* The high bit of each of the next eight bytes, or fewer, that is the delimiter. */
static uint64_t find_delimiters(const char *at, const char *end, char delimiter)
{
    const uint64_t low_bits = UINT64_C(0x7F7F7F7F7F7F7F7F);
    uint64_t bytes = 0;
    if (end - at >= 8)
        bytes = le64toh(element_load(at, 8, 0));
    else
        while (end > at)
            bytes = bytes << 8 | (uint8_t) * --end;
    bytes ^= UINT64_C(0x0101010101010101) * (uint8_t)delimiter;
    return ~(((bytes & low_bits) + low_bits) | bytes | low_bits);
}

static void split_in_place(struct splitter *splitter, struct span line)
{
    const char *start = line.bytes;
    const char *end = line.bytes + line.size;
    for (size_t offset = 0; offset < line.size; offset += 8) {
        uint64_t found = find_delimiters(line.bytes + offset, end, splitter->scan->delimiter);
        for (; found; found &= found - 1) {
            const char *cut = line.bytes + offset + __builtin_ctzll(found) / 8;
            add_cell(splitter, (struct csv_cell){
                                   cell_trim((struct span){start, (size_t)(cut - start)}), false});
            start = cut + 1;
        }
    }
    struct span last = cell_trim((struct span){start, (size_t)(end - start)});
    if (last.size > 0 || start > line.bytes) /* a blank line has no cell */
        add_cell(splitter, (struct csv_cell){last, false});
    end_row(splitter, '\n');
}

static void splitter_feed(struct splitter *splitter, struct span text)
{
    while (text.size > 0 && is_running(splitter)) {
        const char *line_feed = memchr(text.bytes, '\n', text.size);
        size_t size = line_feed ? (size_t)(line_feed + 1 - text.bytes) : text.size;
        struct span line = {text.bytes, size - 1 - (size > 1 && text.bytes[size - 2] == '\r')};
        if (line_feed && !splitter->in_row && !memchr(line.bytes, '"', line.size) &&
            !memchr(line.bytes, '\r', line.size)) {
            split_in_place(splitter, line);
        } else {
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

static gpuc_status on_list(struct csv_scan *scan, const struct csv_row *row, struct failure *err)
{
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
    struct csv_scan scan = {.delimiter = ',', .on_row = on_list, .context = &context};
    struct splitter splitter;
    splitter_init(&splitter, &scan, err);
    splitter_feed(&splitter, span_of(text ? text : ""));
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
