/* Finds the bytes that can end a cell: the delimiter, quotes and line ends. It looks at 64 bytes at
 * once, so that how long each cell is decides no branch. */
#pragma once

#include <stdint.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "formats/csv/text_stream.h"

enum {
    MARKS_BLOCK_BYTES = 64
};

_Static_assert((int)MARKS_BLOCK_BYTES <= TEXT_PADDING_BYTES, "a block may pass the text's end");

struct marks {
    const char *block;
    const char *end;
    uint64_t unseen; /* a bit for each byte of the block */
    char delimiter;
};

static inline uint64_t marks_in_block(const char *block, char delimiter)
{
    uint64_t found = 0;
#ifdef __SSE2__
    for (int i = 0; i < MARKS_BLOCK_BYTES; i += 16) {
        __v16qi bytes = (__v16qi)_mm_loadu_si128((const __m128i *)(block + i));
        __m128i is_mark =
            (__m128i)((bytes == delimiter) | (bytes == '"') | (bytes == '\n') | (bytes == '\r'));
        found |= (uint64_t)_mm_movemask_epi8(is_mark) << i;
    }
#else
    for (int i = 0; i < MARKS_BLOCK_BYTES; i++) {
        char byte = block[i];
        found |= (uint64_t)((byte == delimiter) | (byte == '"') | (byte == '\n') | (byte == '\r'))
                 << i;
    }
#endif
    return found;
}

/* `text` is padded. */
static inline struct marks marks_start(struct span text, char delimiter)
{
    return (struct marks){text.bytes, text.bytes + text.size, marks_in_block(text.bytes, delimiter),
                          delimiter};
}

/* NULL once there is none. */
static inline const char *marks_next(struct marks *marks)
{
    while (marks->unseen == 0) {
        if (marks->end - marks->block <= MARKS_BLOCK_BYTES)
            return NULL;
        marks->block += MARKS_BLOCK_BYTES;
        marks->unseen = marks_in_block(marks->block, marks->delimiter);
    }
    const char *mark = marks->block + __builtin_ctzll(marks->unseen);
    marks->unseen &= marks->unseen - 1;
    return mark < marks->end ? mark : NULL;
}
