#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"

enum {
    ALIGN_BYTES = 16,
    /* Most of a request's arenas need no more, and malloc is quickest up to 1 KiB. */
    FIRST_BLOCK_BYTES = 1008,
    LARGEST_BLOCK_BYTES = 256 << 10,
};

struct arena_block {
    struct arena_block *older;
    size_t size_bytes;
    alignas(ALIGN_BYTES) char data[];
};

static struct arena_block *add_block(struct arena *arena, size_t needed_bytes)
{
    size_t usual = MIN(MAX(arena->total_bytes, FIRST_BLOCK_BYTES), LARGEST_BLOCK_BYTES);
    size_t size = MAX(needed_bytes, MAX(usual, arena->min_block_bytes));
    if (arena->limit_bytes && arena->total_bytes + size > arena->limit_bytes)
        return NULL;
    struct arena_block *block = malloc(sizeof(*block) + size);
    if (!block)
        return NULL;
    block->older = arena->block;
    block->size_bytes = size;
    arena->block = block;
    arena->used_bytes = 0;
    arena->total_bytes += size;
    return block;
}

void *arena_alloc(struct arena *arena, size_t size_bytes)
{
    if (size_bytes > SIZE_MAX / 4)
        return NULL;
    size_t size = (size_bytes + ALIGN_BYTES - 1) / ALIGN_BYTES * ALIGN_BYTES;
    struct arena_block *block = arena->block;
    if (!block || size > block->size_bytes - arena->used_bytes)
        block = add_block(arena, size);
    if (!block)
        return NULL;
    void *memory = block->data + arena->used_bytes;
    arena->used_bytes += size;
    return memset(memory, 0, size);
}

void *arena_array(struct arena *arena, size_t count, size_t size_bytes)
{
    size_t total;
    return __builtin_mul_overflow(count, size_bytes, &total) ? NULL : arena_alloc(arena, total);
}

void *arena_copy(struct arena *arena, const void *data, size_t size_bytes)
{
    void *copy = size_bytes < SIZE_MAX ? arena_alloc(arena, size_bytes + 1) : NULL;
    if (copy && size_bytes)
        memcpy(copy, data, size_bytes);
    return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size_bytes = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = arena_alloc(arena, size_bytes);
    va_start(args, format);
    if (text)
        vsnprintf(text, size_bytes, format, args);
    va_end(args);
    return text;
}

struct arena_mark arena_mark(const struct arena *arena)
{
    return (struct arena_mark){arena->block, arena->used_bytes};
}

void arena_release(struct arena *arena, struct arena_mark mark)
{
    while (arena->block != mark.block) {
        struct arena_block *block = arena->block;
        arena->block = block->older;
        arena->total_bytes -= block->size_bytes;
        free(block);
    }
    arena->used_bytes = mark.used_bytes;
}

void arena_fini(struct arena *arena)
{
    arena_release(arena, (struct arena_mark){0});
}
