/* Memory for the small objects that every request makes and frees. */
#pragma once

#include <stdlib.h>
#include <string.h>

/* malloc is quickest from a thread's own cache, which by default keeps only 7 blocks of each size:
 * too few for the requests of many clients. glibc reads this when a program starts. */
#define MALLOC_TUNABLES "glibc.malloc.tcache_count=256"

/* As calloc, which before glibc 2.41 takes nothing from that cache. */
static inline void *calloc_small(size_t size_bytes)
{
    void *volatile unseen = malloc(size_bytes); /* or the compiler would call calloc after all */
    void *memory = unseen;
    return memory ? memset(memory, 0, size_bytes) : NULL;
}
