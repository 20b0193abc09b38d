/* Cuts a file's text into chunks that probably end where a row does. Only splitting all the text
 * above a line end can prove that it is outside quotes, so whoever uses a chunk must check. */
#pragma once

#include "formats/csv/split.h"
#include "formats/csv/text_stream.h"

struct csv_chunk {
    struct byte_buffer text; /* padded */
    uint64_t position;       /* how many bytes of the file had been used by its end */
    bool is_last;
    gpuc_status status; /* of reading on from its end */
    struct failure failure;
};

/* Starts zeroed, but for the first three. Free the data of `rest`. */
struct csv_chunker {
    struct text_stream *stream;
    struct csv_dialect dialect;
    size_t chunk_bytes;
    struct byte_buffer rest; /* what followed the last cut */
    struct byte_span unused; /* what follows that, of the stream's text */
};

/* Fills a chunk that is zeroed or was filled before. None follows the last. */
void csv_chunker_next(struct csv_chunker *chunker, struct csv_chunk *chunk);
