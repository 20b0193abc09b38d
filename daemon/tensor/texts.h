/* Work on str tensors, whose elements are i32 codes into a dictionary (store/dictionary.h).
 *
 * Codes alone may only be moved about. They say whether two texts are equal, or which is the
 * lesser, only after one of the functions here has made them so. The code under a null may be
 * anything. tensor/dictionary/ has the implementations. */
#pragma once

#include "tensor/tensor.h"

/* Reading and making texts. */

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
/* How many codes it may have; at least 1. */
int64_t texts_code_count(struct tensor tensor);
/* The u64 XXH64 of each element. */
struct node *texts_hash(struct graph *g, struct tensor tensor);

/* Making codes comparable. */

/* The same values, with codes that compare as their texts do. Other types are left as they are. */
struct tensor texts_sorted(struct graph *g, struct tensor tensor);
/* The same for tensors that share a dictionary, as after texts_unify. A text gets the same code in
 * every call for that dictionary. */
void texts_sort_together(struct graph *g, struct tensor *tensors, int count);
/* Gives the tensors one dictionary. It extends the first one's where it can, so appending costs
 * what is appended. */
void texts_unify(struct graph *g, struct tensor *tensors, int count);
/* Turns two tensors into keys of one type, such that an element of the first equals one of the
 * second exactly where their texts do. They keep their nulls and filters. */
void texts_match(struct graph *g, struct tensor pair[2]);
/* The bool comparison `op` of two tensors' texts, broadcast together. Nulls give anything. */
struct node *texts_compare(struct graph *g, enum op op, struct tensor a, struct tensor b);

/* Dropping entries. Both take a tensor of any type. */

/* With only the entries that its elements use. */
struct tensor texts_trim(struct graph *g, struct tensor tensor);
/* The same for one that leaves the daemon, and with `sorts` they are sorted. Not in a dry run. */
struct tensor texts_export(struct graph *g, struct tensor tensor, bool sorts);

/* To and from stored arrays and devices. */

struct dictionary_fault {
    enum status status;
    const char *message;
};

/* Checks a dictionary that came from outside, and brings it to the host if it is small or
 * `is_plain`. The codes are in range. The fault's status is OK if it is sound. */
struct dictionary_fault texts_admit(struct graph *g, struct tensor *tensor, bool is_plain);
/* The graph holds what this gives, and the caller holds `stored` for as long. */
const struct traced_dictionary *texts_trace_dictionary(struct graph *g, struct dictionary *stored);
/* The dictionary of a tensor that texts_place gave, once its nodes are realized. NULL for other
 * types. */
struct dictionary *texts_store_dictionary(struct tensor tensor);
/* A tensor of any type, with its dictionary tied or copied to `device`, as a value needs it. */
struct tensor texts_place(struct graph *g, struct tensor tensor, struct device *device);

/* Dictionaries on the host. */

struct text_span {
    const char *bytes;
    size_t length;
};

static inline bool texts_are_on_host(struct tensor tensor)
{
    return dictionary_is_on_host(tensor.dictionary->kept);
}

/* The dictionary of `texts`, which may repeat and which it reorders. */
const struct traced_dictionary *texts_collect(struct graph *g, struct text_span *texts,
                                              size_t count);
/* The code of `text` in one, or else of the first text after it. `found` may be NULL. */
int32_t texts_find(const struct traced_dictionary *dictionary, struct text_span text, bool *found);
/* Reads back the text of a tensor's only element. NULL if it has none, or in a dry run. */
const char *texts_read(struct graph *g, struct tensor tensor);

static inline struct text_span texts_at(const struct traced_dictionary *dictionary, int32_t code)
{
    const uint64_t *offsets = &dictionary->kept->offsets[code];
    return (struct text_span){dictionary->kept->bytes + offsets[0], offsets[1] - offsets[0]};
}
