/* A file's text as chunks of valid UTF-8, whether it is gzipped, UTF-16 or Windows-1252. */
#pragma once

#include <iconv.h>
#include <zlib.h>

#include "formats/csv/cell_format.h"
#include "formats/input.h"
#include "formats/utf8.h"

enum {
    TEXT_CHUNK_BYTES = 1 << 16
};

struct text_stream {
    gzFile file;
    const char *encoding; /* NULL while the text is taken for UTF-8 */
    iconv_t converter;    /* open if there is an encoding */
    bool is_utf8;         /* a valid character beyond ASCII has been seen */
    bool guessed_windows; /* the first byte beyond ASCII was not UTF-8 */
    bool started;
    struct byte_span pending; /* the part of `raw` that has not been given out */
    char raw[TEXT_CHUNK_BYTES + CSV_PADDING_BYTES];
    char converted[TEXT_CHUNK_BYTES + CSV_PADDING_BYTES];
};

/* Starts at the top of the file. `encoding` is a name that iconv knows, or NULL to detect it. */
gpuc_status text_stream_new(const struct input *input, const char *encoding,
                            struct text_stream **stream, struct failure *err);
void text_stream_free(struct text_stream *stream);
/* The chunk is padded, and is empty at the end. All good text is given before a failure is. */
gpuc_status text_stream_next(struct text_stream *stream, struct byte_span *chunk,
                             struct failure *err);
/* How many bytes of the file have been used. */
uint64_t text_stream_position(const struct text_stream *stream);
