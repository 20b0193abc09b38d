#include "formats/csv/text_stream.h"

#include <endian.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/element.h"

#define HIGH_BITS UINT64_C(0x8080808080808080)

static gpuc_status refill(struct text_stream *stream, struct failure *err)
{
    size_t kept = stream->pending.size;
    memmove(stream->raw, stream->pending.bytes, kept);
    int size = gzread(stream->file, stream->raw + kept, (unsigned)(TEXT_CHUNK_BYTES - kept));
    int code;
    gzerror(stream->file, &code);
    if (code == Z_ERRNO)
        return FAIL_ERRNO(err);
    if (code != Z_OK)
        return FAIL(err, GPUC_E_INVALID, "its gzip data is %s",
                    code == Z_BUF_ERROR ? "truncated" : "damaged");
    stream->pending = (struct byte_span){stream->raw, kept + (size_t)size};
    return GPUC_OK;
}

static gpuc_status use_encoding(struct text_stream *stream, const char *encoding,
                                struct failure *err)
{
    stream->converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)stream->converter == -1)
        return FAIL_USAGE(err, "unknown encoding '%s'; iconv --list names them all", encoding);
    stream->encoding = encoding;
    return GPUC_OK;
}

/* By its byte order mark, or by the zero bytes that go with ASCII characters. */
static const char *detect_utf16(struct byte_span text)
{
    const uint8_t *head = (const uint8_t *)text.bytes;
    if (text.size < 4)
        return NULL;
    if ((head[0] == 0xFF && head[1] == 0xFE) || (head[0] && !head[1] && head[2] && !head[3]))
        return "UTF-16LE";
    if ((head[0] == 0xFE && head[1] == 0xFF) || (!head[0] && head[1] && !head[2] && head[3]))
        return "UTF-16BE";
    return NULL;
}

static gpuc_status start(struct text_stream *stream, const struct input *input,
                         const char *encoding, struct failure *err)
{
    int fd = lseek(input->fd, 0, SEEK_SET) == 0 ? fcntl(input->fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (fd < 0)
        return FAIL_ERRNO(err);
    stream->file = gzdopen(fd, "rb"); /* passes a file through if it is not gzip */
    if (!stream->file) {
        close(fd);
        return FAIL_MEMORY(err);
    }
    stream->pending.bytes = stream->raw;
    TRY(refill(stream, err));
    if (!encoding)
        encoding = detect_utf16(stream->pending);
    return encoding ? use_encoding(stream, encoding, err) : GPUC_OK;
}

gpuc_status text_stream_new(const struct input *input, const char *encoding,
                            struct text_stream **stream, struct failure *err)
{
    *stream = calloc(1, sizeof(**stream));
    gpuc_status status = *stream ? start(*stream, input, encoding, err) : FAIL_MEMORY(err);
    if (status != GPUC_OK) {
        text_stream_free(*stream);
        *stream = NULL;
    }
    return status;
}

void text_stream_free(struct text_stream *stream)
{
    if (stream && stream->file)
        gzclose(stream->file);
    if (stream && stream->encoding)
        iconv_close(stream->converter);
    free(stream);
}

/* The number of ASCII bytes that start the text. */
static size_t count_ascii(struct byte_span text)
{
    size_t count = 0;
#pragma GCC unroll 4
    for (size_t n_words = text.size / 8; n_words > 0; n_words--, count += 8) {
        uint64_t high_bits = le64toh(element_load(text.bytes + count, 8, 0)) & HIGH_BITS;
        if (high_bits)
            return count + (size_t)__builtin_ctzll(high_bits) / 8;
    }
    while (count < text.size && (uint8_t)text.bytes[count] < 0x80)
        count++;
    return count;
}

/* Quicker than counting, as it has no branch on the text. */
static bool is_all_ascii(const char chunk[TEXT_CHUNK_BYTES])
{
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (int word = 0; word < TEXT_CHUNK_BYTES / 8; word++)
        bits |= element_load(chunk, 8, word);
    return !(bits & HIGH_BITS);
}

static struct byte_span take_utf8(struct text_stream *stream)
{
    struct byte_span rest = stream->pending;
    if (rest.size == TEXT_CHUNK_BYTES && !stream->is_utf8 && is_all_ascii(rest.bytes))
        rest = (struct byte_span){rest.bytes + rest.size, 0};
    while (rest.size > 0) {
        uint32_t code;
        bool is_ascii = (uint8_t)*rest.bytes < 0x80;
        size_t size = is_ascii ? count_ascii(rest) : utf8_decode(rest, &code);
        if (size == 0)
            break;
        stream->is_utf8 |= !is_ascii;
        rest = (struct byte_span){rest.bytes + size, rest.size - size};
    }
    struct byte_span chunk = {stream->pending.bytes, stream->pending.size - rest.size};
    stream->pending = rest;
    return chunk;
}

static struct byte_span take_converted(struct text_stream *stream)
{
    char *out = stream->converted;
    size_t room = TEXT_CHUNK_BYTES;
    iconv(stream->converter, (char **)&stream->pending.bytes, &stream->pending.size, &out, &room);
    return (struct byte_span){stream->converted, (size_t)(out - stream->converted)};
}

static gpuc_status take(struct text_stream *stream, struct byte_span *chunk, struct failure *err)
{
    TRY(refill(stream, err));
    *chunk = stream->encoding ? take_converted(stream) : take_utf8(stream);
    if (chunk->size == 0 && stream->pending.size > 0 && !stream->encoding && !stream->is_utf8) {
        /* All before this point was ASCII, which reads the same either way. */
        TRY(use_encoding(stream, "Windows-1252", err));
        stream->guessed_windows = true;
        *chunk = take_converted(stream);
    }
    if (chunk->size == 0 && stream->pending.size > 0)
        return FAIL(err, GPUC_E_INVALID, "this is not %s text; name the encoding with --encoding",
                    stream->encoding ? stream->encoding : "UTF-8");
    return GPUC_OK;
}

gpuc_status text_stream_next(struct text_stream *stream, struct byte_span *chunk,
                             struct failure *err)
{
    TRY(take(stream, chunk, err));
    size_t bom_size = stream->started ? 0 : utf8_bom_size(chunk->bytes, chunk->size);
    stream->started = true;
    *chunk = (struct byte_span){chunk->bytes + bom_size, chunk->size - bom_size};
    return bom_size > 0 && chunk->size == 0 ? take(stream, chunk, err) : GPUC_OK;
}

uint64_t text_stream_position(const struct text_stream *stream)
{
    return (uint64_t)gzoffset(stream->file);
}
