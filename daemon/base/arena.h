/* Memory that is freed all at once, or back to a mark. For one thread at a time. */
#pragma once

#include "base/util.h"

/* Starts zeroed. */
struct arena {
    struct arena_block *block;
    size_t used_bytes;      /* of the newest block */
    size_t total_bytes;     /* of all blocks */
    size_t limit_bytes;     /* 0 for none */
    size_t min_block_bytes; /* 0 for a small one; more for an arena that is known to need it */
};

struct arena_mark {
    struct arena_block *block;
    size_t used_bytes;
};

/* Zeroed and aligned to 16 bytes; NULL when memory or the limit runs out. */
void *arena_alloc(struct arena *arena, size_t size_bytes);
void *arena_array(struct arena *arena, size_t count, size_t size_bytes);
/* A copy followed by a NUL byte. */
void *arena_copy(struct arena *arena, const void *data, size_t size_bytes);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

struct arena_mark arena_mark(const struct arena *arena);
void arena_release(struct arena *arena, struct arena_mark mark);
void arena_fini(struct arena *arena);
