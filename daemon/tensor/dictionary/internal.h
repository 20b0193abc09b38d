/* What the files of this folder share. */
#pragma once

#include "ir/node_text.h"
#include "tensor/texts.h"

/* traced.c */

static inline struct dictionary_facts texts_facts(struct tensor tensor)
{
    return tensor.dictionary->kept->facts;
}

static inline bool texts_are_sorted(struct tensor tensor)
{
    return tensor.dictionary->picks || texts_facts(tensor).is_sorted;
}

static inline struct text_operand entries_operand(struct entries entries, struct node *codes)
{
    return (struct text_operand){entries.bytes, entries.offsets, codes};
}

/* Its own codes as i64, and below texts_code_count even under a null. */
struct node *texts_safe_codes(struct graph *g, struct tensor tensor);
/* The same values, with codes that number entries rather than picks. */
struct tensor texts_unpicked(struct graph *g, struct tensor tensor);
const struct traced_dictionary *dictionary_of_entries(struct graph *g, struct entries entries);
/* The entries that the i32 `numbers` ask for. Nothing is known about them. */
struct entries entries_take(struct graph *g, struct entries entries, struct node *numbers);
/* The elements of `source` at `numbers`, which are of any integer type. */
struct node *node_look_up(struct graph *g, struct node *source, struct node *numbers);
/* The i32 numbers from 0 to `count` - 1. */
struct node *node_numbers(struct graph *g, int64_t count);
/* For each of some bools, how many before it are true, as an i32: its place if they are compacted.
 * One that is false has the place of the true one before it, or -1. */
struct node *node_places(struct graph *g, struct node *marks);
/* How many of some bools on one axis are true, as an i64. */
struct node *node_count_marks(struct graph *g, struct node *marks);
/* Where each element on one axis differs from the one `step` places on, or there is none. */
struct node *node_differs(struct graph *g, struct node *values, int step);

/* host.c */

static inline struct text_span dictionary_at(const struct dictionary *dictionary, int64_t code)
{
    const uint64_t *offsets = &dictionary->offsets[code];
    return (struct text_span){dictionary->bytes + offsets[0], offsets[1] - offsets[0]};
}

/* Gives tensors with dictionaries on the host one of those, unless it would no longer be small. */
bool texts_unify_on_host(struct graph *g, struct tensor *tensors, int count);
/* As texts_trim, for a dictionary on the host. */
struct tensor texts_trim_on_host(struct graph *g, struct tensor tensor);
/* Reads the dictionary back, checks it and sorts it. Not in a dry run. */
struct dictionary_fault texts_bring_to_host(struct graph *g, struct tensor *tensor);

/* few.c */

enum {
    FEW_ELEMENTS = 1 << 12
};

/* As texts_trim, for 1 to FEW_ELEMENTS elements. Not in a dry run. */
struct tensor texts_trim_few(struct graph *g, struct tensor tensor);

/* trim.c */

/* A bool for each code: whether an element has it. */
struct node *texts_mark_used(struct graph *g, struct tensor tensor);
/* Whether a dictionary on a device has over `ratio` entries for each of `n_elements`. */
bool texts_are_sparse(struct tensor tensor, int64_t n_elements, int ratio);

/* match.c */

/* For each of the `wanted`, the i32 number of an equal one of `among`, or -1. NULL if two unequal
 * ones of `among` have the same hash. Reads that back. */
struct node *entries_find(struct graph *g, struct entries among, struct entries wanted);

/* admit.c */

extern const struct dictionary_fault BAD_OFFSETS, BAD_UTF8;
