#include "request/cache.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

struct cache_entry {
    struct cache_entry *prev, *next; /* oldest first */
    void *thing;
    size_t size_bytes;
    UT_hash_handle hh;
    char key[];
};

void *cache_find(struct cache *cache, const void *key, size_t key_bytes)
{
    struct cache_entry *entry = NULL;
    HASH_FIND(hh, cache->table, key, key_bytes, entry);
    if (!entry)
        return NULL;
    DL_DELETE(cache->by_age, entry);
    DL_APPEND(cache->by_age, entry);
    return entry->thing;
}

static void forget_oldest(struct cache *cache)
{
    struct cache_entry *entry = cache->by_age;
    assert(cache->table);
    DL_DELETE(cache->by_age, entry);
    HASH_DEL(cache->table, entry);
    cache->size_bytes -= entry->size_bytes;
    cache->release(entry->thing);
    free(entry);
}

void cache_add(struct cache *cache, const void *key, size_t key_bytes, void *thing,
               size_t thing_bytes)
{
    size_t size_bytes = sizeof(struct cache_entry) + key_bytes + thing_bytes;
    struct cache_entry *entry = NULL;
    if (size_bytes <= cache->limit_bytes / 2)
        entry = malloc(sizeof(*entry) + key_bytes);
    if (entry) {
        *entry = (struct cache_entry){.thing = thing, .size_bytes = size_bytes};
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

void cache_fini(struct cache *cache)
{
    while (cache->by_age)
        forget_oldest(cache);
}
