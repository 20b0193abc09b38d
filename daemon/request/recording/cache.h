/* An engine's recordings. A fingerprint leads to a *family*, which says which inputs are pinned,
 * and their values then lead to a recording. A guard that fails leads, by what it found, to a
 * *branch*: a recording that is the same up to there.
 *
 * Nothing is kept for a key until it comes a second time, so work that is never repeated costs only
 * a look. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "request/lru_cache.h"

enum {
    N_SIGHTINGS = 1 << 12
};

/* Starts zeroed, which keeps nothing. */
struct recording_cache {
    uint64_t limit_bytes;
    struct lru_cache families, recordings;
    uint64_t sightings[N_SIGHTINGS]; /* hashes of recent keys that were not found */
};

struct fingerprint;
struct recording;
struct replay_progress;

void recording_cache_set_limit(struct recording_cache *cache, uint64_t limit_bytes);
void recording_cache_fini(struct recording_cache *cache);

static inline bool recording_cache_is_on(const struct recording_cache *cache)
{
    return cache->limit_bytes > 0;
}

static inline size_t recording_cache_size_bytes(const struct recording_cache *cache)
{
    return cache->families.size_bytes + cache->recordings.size_bytes;
}

/* These two give NULL if there is none. The caller gets no reference. If `is_wanted` is not NULL, a
 * miss is noted, and it tells whether the same one came recently. */
struct recording *recording_cache_find(struct recording_cache *cache,
                                       const struct fingerprint *print, bool *is_wanted);
struct recording *recording_cache_find_branch(struct recording_cache *cache,
                                              const struct fingerprint *print,
                                              const struct replay_progress *progress,
                                              bool *is_wanted);

/* Takes references of its own. `script` is the one whose address is in the fingerprint, or NULL. A
 * branch has the `progress` that tracing caught up with; otherwise that is NULL. */
struct script;
void recording_cache_add(struct recording_cache *cache, const struct fingerprint *print,
                         struct script *script, const struct replay_progress *progress,
                         struct recording *recording);
