/* The texts that a str array's codes stand for, which are its *entries*. They never change.
 *
 * A small dictionary, or one that a pipeline spells out, is a constant on the host, and is sorted.
 * Any other is in two buffers on its array's device, in any order and perhaps with repeats. What
 * requests find out about that one is added to it, and is never replaced. */
#pragma once

#include "device/buffer.h"

enum {
    SMALL_DICTIONARY_BYTES = 64 << 10, /* offsets included */
    MAX_ENTRIES = INT32_MAX - 1,
};

enum dictionary_part {
    DICTIONARY_OFFSETS, /* i64 for each entry, from 0, and for the end of the last */
    DICTIONARY_BYTES,   /* u8 */
    /* These two have no buffer until the entries have been sorted. */
    DICTIONARY_RANKS, /* i32 for each entry: how many distinct texts sort before it */
    DICTIONARY_PICKS, /* i32 for each rank: an entry that has it */
    DICTIONARY_PARTS
};

struct dictionary_facts {
    int64_t count;
    uint64_t size_bytes; /* of the entries */
    bool is_distinct;    /* no two are equal */
    bool is_sorted;      /* they are distinct, and ascend by their UTF-8 bytes */
};

struct dictionary {
    int refs;
    uint64_t id; /* never 0, and never used again */
    struct dictionary_facts facts;

    /* On the host: entry i is bytes[offsets[i]] up to bytes[offsets[i + 1]]. Else both are NULL. */
    const uint64_t *offsets;
    const char *bytes;

    /* On a device; each is contiguous. One that tracing makes gets its first two parts when a value
     * takes it. */
    struct view parts[DICTIONARY_PARTS];
    int64_t n_ranks;
};

/* Each of these gives a dictionary with one reference. */
/* On the host, with room for the caller to write `count` ascending entries and their offsets. */
enum status dictionary_new_on_host(int64_t count, size_t size_bytes, struct dictionary **dictionary,
                                   struct error *err);
/* With no parts yet. NULL when out of host memory. */
struct dictionary *dictionary_new(struct dictionary_facts facts);
/* With new buffers on `device`, which a job has yet to write. */
enum status dictionary_new_unwritten(struct device *device, uint64_t count, uint64_t size_bytes,
                                     struct dictionary **dictionary, struct error *err);
/* These accept NULL. */
struct dictionary *dictionary_ref(struct dictionary *dictionary);
void dictionary_unref(struct dictionary *dictionary);

/* Takes a reference to the view's buffer, unless it has that part already. */
void dictionary_add_part(struct dictionary *dictionary, enum dictionary_part part,
                         struct view view);

static inline bool dictionary_is_on_host(const struct dictionary *dictionary)
{
    return dictionary->offsets != NULL;
}

/* Of its offsets and entries. */
static inline uint64_t dictionary_size_bytes(struct dictionary_facts facts)
{
    return ((uint64_t)facts.count + 1) * sizeof(uint64_t) + facts.size_bytes;
}

static inline bool dictionary_is_small(struct dictionary_facts facts)
{
    return dictionary_size_bytes(facts) <= SMALL_DICTIONARY_BYTES;
}
