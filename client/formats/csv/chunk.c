#include "formats/csv/chunk.h"

#include <sys/param.h>

enum {
    LOOK_BACK_BYTES = 1 << 16 /* for the quote that opens a cell */
};

static bool ends_cell(char byte, struct csv_dialect dialect)
{
    return byte == dialect.delimiter || byte == '\n' || byte == '\r';
}

/* The quote that seems to have opened a cell which is still open at `end`, or NULL. Pairs of quotes
 * change nothing, and the nearest other one opens a cell if it has the look of that. */
static const char *find_open_quote(const char *start, const char *end, struct csv_dialect dialect)
{
    const char *limit = end - MIN(end - start, LOOK_BACK_BYTES);
    for (const char *last;
         dialect.quote && (last = memrchr(limit, dialect.quote, (size_t)(end - limit)));) {
        for (end = last; end > limit && end[-1] == dialect.quote;)
            end--;
        bool is_escaped = dialect.escape && end > start && end[-1] == dialect.escape;
        if ((last - end + is_escaped) % 2 == 0)
            return (end == start || ends_cell(end[-1], dialect)) && !ends_cell(last[1], dialect)
                       ? end
                       : NULL;
    }
    return NULL;
}

/* The size of the text up to its last line end that seems to end a row, or else all of it. */
static size_t find_cut(struct byte_span text, struct csv_dialect dialect)
{
    for (const char *end = text.bytes + text.size, *lf;
         (lf = memrchr(text.bytes, '\n', (size_t)(end - text.bytes)));) {
        end = find_open_quote(text.bytes, lf, dialect);
        if (!end)
            return (size_t)(lf + 1 - text.bytes);
    }
    return text.size;
}

static gpuc_status fill(struct csv_chunker *chunker, struct csv_chunk *chunk, struct failure *err)
{
    struct byte_buffer *text = &chunk->text, *rest = &chunker->rest;
    if (!buffer_reserve(text, chunker->chunk_bytes + rest->size + CSV_PADDING_BYTES) ||
        !buffer_append(text, rest->data, rest->size))
        return FAIL_MEMORY(err);
    for (size_t wanted = rest->size + chunker->chunk_bytes; text->size < wanted;) {
        if (chunker->unused.size == 0)
            TRY(text_stream_next(chunker->stream, &chunker->unused, err));
        chunk->is_last = chunker->unused.size == 0;
        if (chunk->is_last)
            return GPUC_OK;
        size_t size = MIN(chunker->unused.size, wanted - text->size);
        buffer_append(text, chunker->unused.bytes, size);
        chunker->unused =
            (struct byte_span){chunker->unused.bytes + size, chunker->unused.size - size};
    }
    size_t cut = find_cut((struct byte_span){text->data, text->size}, chunker->dialect);
    rest->size = 0;
    if (!buffer_append(rest, text->data + cut, text->size - cut))
        return FAIL_MEMORY(err);
    text->size = cut;
    return GPUC_OK;
}

void csv_chunker_next(struct csv_chunker *chunker, struct csv_chunk *chunk)
{
    chunk->text.size = 0;
    chunk->status = fill(chunker, chunk, &chunk->failure);
    chunk->is_last |= chunk->status != GPUC_OK;
    chunk->position = text_stream_position(chunker->stream);
    if (chunk->text.data)
        memset(chunk->text.data + chunk->text.size, 0, CSV_PADDING_BYTES);
}
