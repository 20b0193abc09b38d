/* Work on str tensors. It is done on the host once for each text of the dictionary, and the device
 * looks the answers up by code. The graph holds the dictionaries that these give. */
#pragma once

#include "tensor/tensor.h"

struct text_span {
    const char *bytes;
    size_t length;
};

static inline struct text_span texts_at(const struct dictionary *dictionary, int32_t code)
{
    const uint64_t *offsets = &dictionary->offsets[code];
    return (struct text_span){dictionary->bytes + offsets[0], offsets[1] - offsets[0]};
}

/* The dictionary of `texts`, which may repeat and which it reorders. */
struct dictionary *texts_collect(struct graph *g, struct text_span *texts, size_t count);
/* A dictionary with the texts of both: one of them if it has them all. */
struct dictionary *texts_merge(struct graph *g, struct dictionary *a, struct dictionary *b);
/* The code of `text`, or else of the first text after it. `found` may be NULL. */
int32_t texts_find(const struct dictionary *dictionary, struct text_span text, bool *found);

/* Zeroed room for an element of `type` for each of the tensor's texts. */
void *texts_new_table(struct graph *g, struct tensor tensor, enum type type);
/* The element of such a table for each of the tensor's codes. */
struct node *texts_look_up(struct graph *g, struct tensor tensor, enum type type,
                           const void *table);
/* The same values as codes of `dictionary`, which has all the tensor's texts. */
struct tensor texts_recode(struct graph *g, struct tensor tensor, struct dictionary *dictionary);

/* A dictionary as nodes. Entry i is the UTF-8 from bytes[offsets[i]] up to bytes[offsets[i + 1]].
 */
struct entries {
    struct node *bytes;   /* u8, on one axis */
    struct node *offsets; /* i64: one more than there are entries, from 0 to the number of bytes */
    bool is_distinct;     /* known to have no two equal entries */
    bool is_sorted;       /* known to be distinct, and to ascend by bytes */
};

static inline int64_t entries_count(struct entries entries)
{
    return entries.offsets->count - 1;
}

/* There is at least one, and there may be some that no element uses. */
struct entries texts_entries(struct graph *g, struct tensor tensor);
/* The i64 number of each element's entry, which is in range even under a null. */
struct node *texts_codes(struct graph *g, struct tensor tensor);
/* For each element, that of `per_entry` which belongs to its entry. */
struct node *texts_spread(struct graph *g, struct tensor tensor, struct node *per_entry);
/* A str tensor of the i32 `codes`, with the nulls and pending filter of `like`. */
struct tensor texts_make(struct graph *g, struct tensor like, struct node *codes,
                         struct entries entries);
/* The same values, with codes that compare as their texts do. */
struct tensor texts_sorted(struct graph *g, struct tensor tensor);
