#include "request/lru_cache.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

struct lru_entry {
    struct lru_entry *prev, *next; /* oldest first */
    void *thing;
    size_t size_bytes;
    UT_hash_handle hh;
    char key[];
};

void *lru_cache_find(struct lru_cache *cache, const void *key, size_t key_bytes)
{
    struct lru_entry *entry = NULL;
    HASH_FIND(hh, cache->table, key, key_bytes, entry);
    if (!entry)
        return NULL;
    DL_DELETE(cache->by_age, entry);
    DL_APPEND(cache->by_age, entry);
    return entry->thing;
}

static void forget_oldest(struct lru_cache *cache)
{
    struct lru_entry *entry = cache->by_age;
    assert(cache->table);
    DL_DELETE(cache->by_age, entry);
    HASH_DEL(cache->table, entry);
    cache->size_bytes -= entry->size_bytes;
    cache->release(entry->thing);
    free(entry);
}

void lru_cache_add(struct lru_cache *cache, const void *key, size_t key_bytes, void *thing,
                   size_t thing_bytes)
{
    size_t size_bytes = sizeof(struct lru_entry) + key_bytes + thing_bytes;
    struct lru_entry *entry = NULL;
    if (size_bytes <= cache->limit_bytes / 2)
        entry = malloc(sizeof(*entry) + key_bytes);
    if (entry) {
        *entry = (struct lru_entry){.thing = thing, .size_bytes = size_bytes};
        memcpy(entry->key, key, key_bytes);
        HASH_ADD_KEYPTR(hh, cache->table, entry->key, key_bytes, entry);
    }
    if (!entry || !entry->hh.tbl) {
        free(entry);
        cache->release(thing);
        return;
    }
    DL_APPEND(cache->by_age, entry);
    cache->size_bytes += size_bytes;
    while (cache->by_age && cache->size_bytes > cache->limit_bytes)
        forget_oldest(cache);
}

void lru_cache_fini(struct lru_cache *cache)
{
    while (cache->by_age)
        forget_oldest(cache);
}
