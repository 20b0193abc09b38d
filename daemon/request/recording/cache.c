#include "request/recording/cache.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "request/recording/fingerprint.h"
#include "request/recording/progress.h"

enum {
    SHARE_OF_FAMILIES = 4 /* they get a quarter of the memory */
};

struct recording_family {
    uint64_t id; /* of the recording that last pinned more, so that earlier ones are not found */
    struct script *script; /* a reference, so that no other gets its address */
    int n_inputs;
    bool is_pinned[];
};

struct cache_key {
    const uint64_t *words;
    size_t size_bytes;
};

static void family_free(void *family)
{
    script_unref(((struct recording_family *)family)->script);
    free(family);
}

void recording_cache_set_limit(struct recording_cache *cache, uint64_t limit_bytes)
{
    size_t families_bytes = limit_bytes / SHARE_OF_FAMILIES;
    cache->limit_bytes = limit_bytes;
    cache->families = (struct lru_cache){families_bytes, family_free};
    cache->recordings = (struct lru_cache){limit_bytes - families_bytes, recording_unref};
}

void recording_cache_fini(struct recording_cache *cache)
{
    lru_cache_fini(&cache->recordings);
    lru_cache_fini(&cache->families);
}

/* A hash goes in two places, so that two keys which take turns seldom erase each other. */
static bool was_sighted(struct recording_cache *cache, struct cache_key key)
{
    uint64_t hash = XXH3_64bits(key.words, key.size_bytes);
    uint64_t *first = &cache->sightings[hash % N_SIGHTINGS];
    uint64_t *second = &cache->sightings[(hash >> 32) % N_SIGHTINGS];
    bool was = *first == hash || *second == hash;
    *first = *second = hash;
    return was;
}

static void *find(struct recording_cache *cache, struct lru_cache *table, struct cache_key key,
                  bool *is_wanted)
{
    void *thing = lru_cache_find(table, key.words, key.size_bytes);
    if (!thing && is_wanted)
        *is_wanted = was_sighted(cache, key);
    return thing;
}

static struct cache_key family_key(const struct fingerprint *print)
{
    return (struct cache_key){print->words.items, (size_t)print->words.count * sizeof(uint64_t)};
}

/* Its first word is even, and a branch's is odd. `words` has room for one more than the inputs. */
static struct cache_key root_key(const struct graph *g, const struct recording_family *family,
                                 uint64_t *words)
{
    size_t count = 0;
    words[count++] = 2 * family->id;
    for (int i = 0; i < family->n_inputs; i++)
        if (family->is_pinned[i])
            words[count++] = g->free_numbers.items[i].value.u;
    return (struct cache_key){words, count * sizeof(*words)};
}

static struct cache_key branch_key(struct graph *g, const struct replay_progress *progress)
{
    int n_found = progress->recording->actions[progress->action].n_values;
    uint64_t *words = GRAPH_NEW(g, uint64_t, 2 + n_found);
    words[0] = 2 * progress->recording->id + 1;
    words[1] = (uint64_t)progress->action;
    for (int i = 0; i < n_found; i++)
        words[2 + i] = progress->found[i].u;
    return (struct cache_key){words, (size_t)(2 + n_found) * sizeof(*words)};
}

struct recording *recording_cache_find(struct recording_cache *cache,
                                       const struct fingerprint *print, bool *is_wanted)
{
    /* Allocating may let others change the cache, so it comes first. */
    uint64_t *words = GRAPH_NEW(print->g, uint64_t, 1 + print->g->free_numbers.count);
    const struct recording_family *family =
        find(cache, &cache->families, family_key(print), is_wanted);
    return family ? find(cache, &cache->recordings, root_key(print->g, family, words), is_wanted)
                  : NULL;
}

struct recording *recording_cache_find_branch(struct recording_cache *cache,
                                              const struct fingerprint *print,
                                              const struct replay_progress *progress,
                                              bool *is_wanted)
{
    return find(cache, &cache->recordings, branch_key(print->g, progress), is_wanted);
}

static struct recording_family *add_family(struct recording_cache *cache, struct cache_key key,
                                           struct script *script, const struct recording *recording)
{
    int n_inputs = 0;
    while (n_inputs < recording->n_numbers && recording->numbers[n_inputs].kind == FREE_INPUT)
        n_inputs++;
    size_t size_bytes = sizeof(struct recording_family) + (size_t)n_inputs;
    struct recording_family *family = calloc_small(size_bytes);
    if (!family)
        return NULL;
    *family =
        (struct recording_family){recording->id, script ? script_ref(script) : NULL, n_inputs};
    lru_cache_add(&cache->families, key.words, key.size_bytes, family,
                  size_bytes + (script ? script->arena.total_bytes : 0));
    return lru_cache_find(&cache->families, key.words, key.size_bytes);
}

static void pin_inputs(struct recording_family *family, const struct recording *recording)
{
    for (int i = 0; i < family->n_inputs; i++) {
        if (recording->numbers[i].is_pinned && !family->is_pinned[i]) {
            family->is_pinned[i] = true;
            family->id = recording->id;
        }
    }
}

/* A branch is found through its trunk, by values that the trunk pins. */
static bool pins_no_more(const struct recording *branch, const struct recording *trunk,
                         int n_inputs)
{
    for (int i = 0; i < n_inputs; i++)
        if (branch->numbers[i].is_pinned && !trunk->numbers[i].is_pinned)
            return false;
    return true;
}

void recording_cache_add(struct recording_cache *cache, const struct fingerprint *print,
                         struct script *script, const struct replay_progress *progress,
                         struct recording *recording)
{
    struct graph *g = print->g;
    uint64_t *words = GRAPH_NEW(g, uint64_t, 1 + g->free_numbers.count);
    struct cache_key key = progress ? branch_key(g, progress) : (struct cache_key){0};
    struct cache_key whole = family_key(print);
    struct recording_family *family =
        lru_cache_find(&cache->families, whole.words, whole.size_bytes);
    if (!family)
        family = add_family(cache, whole, script, recording);
    if (!family)
        return;
    pin_inputs(family, recording);
    for (int i = 0; i < family->n_inputs; i++)
        recording->numbers[i].is_pinned = family->is_pinned[i];
    if (!progress || !pins_no_more(recording, progress->recording, family->n_inputs))
        key = root_key(g, family, words);
    if (!lru_cache_find(&cache->recordings, key.words, key.size_bytes))
        lru_cache_add(&cache->recordings, key.words, key.size_bytes, recording_ref(recording),
                      recording_size_bytes(recording));
}
