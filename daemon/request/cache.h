/* A bounded map from bytes to counted things, which forgets the least recently used. */
#pragma once

#include <stddef.h>

struct cache {
    size_t limit_bytes;
    void (*release)(void *thing);
    struct cache_entry *table, *by_age;
    size_t size_bytes;
};

/* NULL if there is none. */
void *cache_find(struct cache *cache, const void *key, size_t key_bytes);
/* Takes a reference to `thing`, and may release it at once. The key must be new. */
void cache_add(struct cache *cache, const void *key, size_t key_bytes, void *thing,
               size_t thing_bytes);
void cache_fini(struct cache *cache);
