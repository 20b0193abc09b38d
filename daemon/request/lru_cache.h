/* A bounded map from bytes to reference-counted things, which forgets the least recently used. */
#pragma once

#include <stddef.h>

struct lru_cache {
    size_t limit_bytes;
    void (*release)(void *thing);
    struct lru_entry *table, *by_age;
    size_t size_bytes;
};

/* NULL if there is none. */
void *lru_cache_find(struct lru_cache *cache, const void *key, size_t key_bytes);
/* Takes a reference to `thing`, and may release it at once. The key must be new. */
void lru_cache_add(struct lru_cache *cache, const void *key, size_t key_bytes, void *thing,
                   size_t thing_bytes);
void lru_cache_fini(struct lru_cache *cache);
