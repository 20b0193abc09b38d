#include "formats/csv/scan.h"

#include <stdlib.h>

#include "formats/csv/feeder.h"
#include "formats/csv/text_stream.h"

static gpuc_status feed_stream(struct csv_feeder *feeder, struct text_stream *stream,
                               const struct reading *reading, struct failure *err)
{
    while (!feeder->scan->done) {
        struct byte_span chunk;
        gpuc_status status = text_stream_next(stream, &chunk, err);
        if (status != GPUC_OK)
            return csv_feed_failure(feeder, status, err);
        if (chunk.size == 0)
            return csv_feed_end(feeder, err);
        TRY(csv_feed(feeder, chunk, err));
        TRY(reading_progress(reading, text_stream_position(stream), err));
    }
    return GPUC_OK;
}

gpuc_status csv_scan_file(const struct reading *reading, struct csv_scan *scan, struct failure *err)
{
    struct text_stream *stream;
    TRY(text_stream_new(&reading->input, reading->options->encoding, &stream, err));
    struct csv_feeder feeder = {scan, {.dialect = scan->dialect, .line = 1}};
    scan->done = false;
    gpuc_status status = feed_stream(&feeder, stream, reading, err);
    if (status != GPUC_OK)
        csv_feeder_cite_line(&feeder, err);
    csv_feeder_fini(&feeder);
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
    struct csv_feeder feeder = {&scan, {.dialect = scan.dialect}};
    gpuc_status status = csv_feeder_hold(&feeder, span_of(text ? text : ""), err);
    if (status == GPUC_OK)
        status = csv_feed_end(&feeder, err);
    csv_feeder_fini(&feeder);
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
