/* Compiled programs on disk, a file each. Writes are atomic and reads are checked, so threads and
 * daemons may share a folder, and a damaged file is only a miss. The least recently used files go
 * when the folder outgrows its bound. */
#pragma once

#include <xxhash.h>

#include "base/text.h"

enum {
    DISK_CACHE_BYTES = 256 << 20
};

struct disk_cache_entry {
    struct text binary;
    struct text signatures; /* drivers keep none in a binary */
    struct text variants;   /* that PoCL has generated, as variants.h lists them */
};

/* Makes the folder, private, with its parents. False if it cannot be written. */
bool disk_cache_prepare(const char *folder);
/* Leaves `entry`, which starts zeroed, empty on a miss. */
bool disk_cache_load(const char *folder, XXH128_hash_t key, struct disk_cache_entry *entry);
/* Does nothing if it cannot. */
void disk_cache_store(const char *folder, XXH128_hash_t key, const struct disk_cache_entry *entry);
/* Tries to be the only one, in any process, that works on this key. Gives false if another is. Else
 * `fd` is for the caller to close, or -1 if the folder has no locks. */
bool disk_cache_try_lock(const char *folder, XXH128_hash_t key, int *fd);
void disk_cache_trim(const char *folder, uint64_t limit_bytes);
void disk_cache_entry_fini(struct disk_cache_entry *entry);
