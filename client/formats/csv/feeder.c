#include "formats/csv/feeder.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/csv/text_stream.h"

/* Hands over the whole rows of padded text, and leaves the rest. */
static gpuc_status split_rows(struct csv_feeder *feeder, struct byte_span *text,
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

gpuc_status csv_feeder_hold(struct csv_feeder *feeder, struct byte_span text, struct failure *err)
{
    struct byte_buffer *pending = &feeder->pending;
    if (!buffer_reserve(pending, pending->size + text.size + CSV_PADDING_BYTES) ||
        !buffer_append(pending, text.bytes, text.size))
        return FAIL_MEMORY(err);
    memset(pending->data + pending->size, 0, CSV_PADDING_BYTES);
    return GPUC_OK;
}

static gpuc_status split_pending(struct csv_feeder *feeder, struct failure *err)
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
gpuc_status csv_feed(struct csv_feeder *feeder, struct byte_span chunk, struct failure *err)
{
    const char *lf = memchr(chunk.bytes, '\n', chunk.size);
    if (lf && feeder->pending.size < TEXT_CHUNK_BYTES) {
        size_t size = (size_t)(lf + 1 - chunk.bytes);
        TRY(csv_feeder_hold(feeder, (struct byte_span){chunk.bytes, size}, err));
        TRY(split_pending(feeder, err));
        chunk = (struct byte_span){lf + 1, chunk.size - size};
    }
    if (feeder->pending.size == 0)
        TRY(split_rows(feeder, &chunk, err));
    TRY(csv_feeder_hold(feeder, chunk, err));
    return feeder->pending.size >= 2 * feeder->unfinished_size ? split_pending(feeder, err)
                                                               : GPUC_OK;
}

gpuc_status csv_feed_end(struct csv_feeder *feeder, struct failure *err)
{
    TRY(split_pending(feeder, err));
    struct byte_span rest = {feeder->pending.data, feeder->pending.size};
    if (feeder->scan->done || csv_is_blank(rest, feeder->scan->dialect.delimiter))
        return GPUC_OK;
    TRY(csv_feeder_hold(feeder, span_of("\n"), err));
    TRY(split_pending(feeder, err));
    if (feeder->pending.size == 0)
        return GPUC_OK;
    return FAIL(err, GPUC_E_SYNTAX, "a quote is never closed%s; --quote none reads quotes as text",
                feeder->scan->dialect.escape ? ", or an escape ends the file" : "");
}

gpuc_status csv_feed_failure(struct csv_feeder *feeder, gpuc_status status, struct failure *err)
{
    TRY(split_pending(feeder, err));
    return feeder->scan->done ? GPUC_OK : status;
}

void csv_feeder_cite_line(const struct csv_feeder *feeder, struct failure *err)
{
    failure_set(err, "line %" PRId64 ": %s", feeder->splitter.line, failure_message(err));
}

void csv_feeder_fini(struct csv_feeder *feeder)
{
    csv_splitter_fini(&feeder->splitter);
    free(feeder->pending.data);
}
