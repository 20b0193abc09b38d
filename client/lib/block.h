/* What the library returns is one allocation, so that one free releases it and all that it points
 * to. The caller adds up the room that it needs, allocates it, and then takes the same amounts. */
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_ALIGN_BYTES = 16
};

struct result_block {
    char *next;
};

/* The room that taking `size_bytes` uses. */
static inline size_t block_room(size_t size_bytes)
{
    return size_bytes + -size_bytes % BLOCK_ALIGN_BYTES;
}

static inline size_t block_text_room(const char *text)
{
    return block_room(strlen(text) + 1);
}

static inline void *block_take(struct result_block *block, size_t size_bytes)
{
    void *memory = block->next;
    block->next += block_room(size_bytes);
    return memory;
}

/* A copy followed by a NUL byte. */
static inline const char *block_copy(struct result_block *block, const void *data, size_t length)
{
    char *copy = block_take(block, length + 1);
    if (length)
        memcpy(copy, data, length);
    copy[length] = '\0';
    return copy;
}

static inline const char *block_text(struct result_block *block, const char *text)
{
    return block_copy(block, text, strlen(text));
}
