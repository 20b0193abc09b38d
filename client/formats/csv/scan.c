#include "formats/csv/scan.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/csv/text_stream.h"

/* Joins chunks of text, which may end anywhere, into whole rows for the splitter. */
struct row_feeder {
    struct csv_scan *scan;
    struct csv_splitter splitter;
    struct byte_buffer pending; /* text that is not yet split; padded */
    size_t unfinished_size; /* how much of it the splitter has seen without finding a row's end */
};

/* Hands over the whole rows of padded text, and leaves the rest. */
static gpuc_status split_rows(struct row_feeder *feeder, struct byte_span *text,
                              struct failure *err)
{
    struct csv_scan *scan = feeder->scan;
    struct csv_splitter *splitter = &feeder->splitter;
    while (text->size > 0 && !scan->done) {
        TRY(csv_split(splitter, text, err));
        if (splitter->n_rows == 0)
            break;
        gpuc_status status = scan->on_rows(scan, splitter->rows, splitter->n_rows, err);
        if (status != GPUC_OK) {
            splitter->line = scan->failed_line;
            return status;
        }
    }
    feeder->unfinished_size = text->size;
    return GPUC_OK;
}

static gpuc_status add_pending(struct row_feeder *feeder, struct byte_span text,
                               struct failure *err)
{
    struct byte_buffer *pending = &feeder->pending;
    if (!buffer_reserve(pending, pending->size + text.size + CSV_PADDING_BYTES) ||
        !buffer_append(pending, text.bytes, text.size))
        return FAIL_MEMORY(err);
    memset(pending->data + pending->size, 0, CSV_PADDING_BYTES);
    return GPUC_OK;
}

static gpuc_status split_pending(struct row_feeder *feeder, struct failure *err)
{
    struct byte_span rest = {feeder->pending.data, feeder->pending.size};
    TRY(split_rows(feeder, &rest, err));
    if (rest.size > 0)
        memmove(feeder->pending.data, rest.bytes, rest.size);
    feeder->pending.size = rest.size;
    return GPUC_OK;
}

/* The chunk's first line usually finishes the pending row, and the rest is then split where it
 * lies. A row that stays unfinished is split again from its start, which waits until its text has
 * doubled, so that the time is linear however long the row is. */
static gpuc_status feed(struct row_feeder *feeder, struct byte_span chunk, struct failure *err)
{
    const char *lf = memchr(chunk.bytes, '\n', chunk.size);
    if (lf && feeder->pending.size < TEXT_CHUNK_BYTES) {
        size_t size = (size_t)(lf + 1 - chunk.bytes);
        TRY(add_pending(feeder, (struct byte_span){chunk.bytes, size}, err));
        TRY(split_pending(feeder, err));
        chunk = (struct byte_span){lf + 1, chunk.size - size};
    }
    if (feeder->pending.size == 0)
        TRY(split_rows(feeder, &chunk, err));
    TRY(add_pending(feeder, chunk, err));
    return feeder->pending.size >= 2 * feeder->unfinished_size ? split_pending(feeder, err)
                                                               : GPUC_OK;
}

/* The last line need not have a line end. */
static gpuc_status feed_end(struct row_feeder *feeder, struct failure *err)
{
    TRY(split_pending(feeder, err));
    struct byte_span rest = {feeder->pending.data, feeder->pending.size};
    if (feeder->scan->done || csv_is_blank(rest, feeder->scan->dialect.delimiter))
        return GPUC_OK;
    TRY(add_pending(feeder, span_of("\n"), err));
    TRY(split_pending(feeder, err));
    if (feeder->pending.size == 0)
        return GPUC_OK;
    return FAIL(err, GPUC_E_SYNTAX, "a quote is never closed%s; --quote none reads quotes as text",
                feeder->scan->dialect.escape ? ", or an escape ends the file" : "");
}

static void feeder_fini(struct row_feeder *feeder)
{
    csv_splitter_fini(&feeder->splitter);
    free(feeder->pending.data);
}

static gpuc_status feed_stream(struct row_feeder *feeder, struct text_stream *stream,
                               const struct reading *reading, struct failure *err)
{
    while (!feeder->scan->done) {
        struct byte_span chunk;
        gpuc_status status = text_stream_next(stream, &chunk, err);
        if (status != GPUC_OK) {
            TRY(split_pending(feeder, err)); /* so that the failure is given its own line */
            return feeder->scan->done ? GPUC_OK : status;
        }
        if (chunk.size == 0)
            return feed_end(feeder, err);
        TRY(feed(feeder, chunk, err));
        if (reading->options->progress &&
            !reading->options->progress(text_stream_position(stream), reading->input.size_bytes))
            return FAIL(err, GPUC_E_CANCELLED, "interrupted");
    }
    return GPUC_OK;
}

gpuc_status csv_scan_file(const struct reading *reading, struct csv_scan *scan, struct failure *err)
{
    struct text_stream *stream;
    TRY(text_stream_new(&reading->input, reading->options->encoding, &stream, err));
    struct row_feeder feeder = {scan, {.dialect = scan->dialect, .line = 1}};
    scan->done = false;
    gpuc_status status = feed_stream(&feeder, stream, reading, err);
    if (status != GPUC_OK)
        failure_set(err, "line %" PRId64 ": %s", feeder.splitter.line, failure_message(err));
    scan->guessed_windows |= stream->guessed_windows;
    feeder_fini(&feeder);
    text_stream_free(stream);
    return status;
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
        struct byte_span text = row->cells[i].text;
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
    struct csv_scan scan = {.dialect = {',', '"'}, .on_rows = on_list, .context = &context};
    struct row_feeder feeder = {&scan, {.dialect = scan.dialect}};
    gpuc_status status = add_pending(&feeder, span_of(text ? text : ""), err);
    if (status == GPUC_OK)
        status = feed_end(&feeder, err);
    feeder_fini(&feeder);
    if (status == GPUC_E_SYNTAX)
        return FAIL_USAGE(err, "a quote in the list '%s' is not closed at the end of its item",
                          text);
    return status;
}

bool csv_list_holds(const struct csv_list *list, struct byte_span text)
{
    for (size_t i = 0; i < list->count; i++)
        if (span_equals(text, list->items[i]))
            return true;
    return false;
}

gpuc_status csv_delimiter_parse(const char *flag, char fallback, char *delimiter,
                                struct failure *err)
{
    *delimiter = fallback;
    if (flag && (strcmp(flag, "tab") == 0 || strcmp(flag, "\\t") == 0))
        *delimiter = '\t';
    else if (flag && strcmp(flag, "spaces") == 0)
        *delimiter = ' ';
    else if (flag && strlen(flag) == 1 && !strchr("\"\r\n", *flag) && (uint8_t)*flag < 0x80)
        *delimiter = *flag;
    else if (flag)
        return FAIL_USAGE(err, "--delimiter takes one ASCII character, 'tab' or 'spaces', not '%s'",
                          flag);
    return GPUC_OK;
}

static gpuc_status parse_mark(const char *name, const char *flag, char *mark, struct failure *err)
{
    if (flag && (!*flag || strcmp(flag, "none") == 0))
        *mark = 0;
    else if (flag && !flag[1] && (signed char)*flag > ' ')
        *mark = *flag;
    else if (flag)
        return FAIL_USAGE(err, "%s takes one ASCII character or 'none', not '%s'", name, flag);
    return GPUC_OK;
}

gpuc_status csv_dialect_parse(const struct format_options *options, char usual,
                              struct csv_dialect *dialect, struct failure *err)
{
    *dialect = (struct csv_dialect){
        .quote = '"', .merges = options->delimiter && strcmp(options->delimiter, "spaces") == 0};
    TRY(csv_delimiter_parse(options->delimiter, usual, &dialect->delimiter, err));
    TRY(parse_mark("--quote", options->quote, &dialect->quote, err));
    TRY(parse_mark("--escape", options->escape, &dialect->escape, err));
    if (dialect->escape == dialect->quote)
        dialect->escape = 0; /* a quote always escapes a quote */
    if (dialect->delimiter == dialect->quote || dialect->delimiter == dialect->escape)
        return FAIL_USAGE(err, "'%c' is the delimiter, so it cannot also quote or escape",
                          dialect->delimiter);
    return GPUC_OK;
}
