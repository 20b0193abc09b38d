/* The texts that a str array's codes stand for: distinct, and sorted by their UTF-8 bytes, so
 * codes compare as the texts do. Immutable. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct dictionary {
    int refs;
    int32_t count;
    const uint64_t
        *offsets; /* count + 1; text i is bytes[offsets[i]] up to bytes[offsets[i + 1]] */
    const char *bytes;
    uint64_t id; /* never 0, and never used again */
};

/* Copies its arguments, after checking that the offsets run from 0 to `size_bytes` and that the
 * texts strictly ascend. The result has one reference. */
enum status dictionary_new(int64_t count, const uint64_t *offsets, const char *bytes,
                           size_t size_bytes, struct dictionary **dictionary, struct error *err);
/* What it takes of the host account. */
size_t dictionary_size_bytes(const struct dictionary *dictionary);
/* These accept NULL. */
struct dictionary *dictionary_ref(struct dictionary *dictionary);
void dictionary_unref(struct dictionary *dictionary);

/* Orders two texts as a dictionary does. */
int text_compare(const char *a, size_t a_length, const char *b, size_t b_length);
