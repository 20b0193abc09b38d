/* A fingerprint: all that tracing may learn from a request's values, as words. Two requests with
 * one fingerprint trace alike, but for their free numbers and what they read from the device.
 *
 * It has no buffer, only which views share one: buffers are numbered in the order met, and those
 * numbers are a recording's first *slots*. */
#pragma once

#include "interp/argument.h"
#include "ir/graph.h"

/* Grows in the current scope. One that would be too large clears the
 * graph's `is_recorded`. */
struct fingerprint {
    struct graph *g;
    size_t n_expected_words;
    VECTOR(uint64_t) words;
    VECTOR(struct buffer *) buffers; /* by slot; borrowed */
    struct node_table slots;         /* by a buffer's id */
    struct node_table dictionaries;  /* the ids of those met */
};

/* An empty one, for about so many values. */
struct fingerprint fingerprint_start(struct graph *g, size_t n_values);
void fingerprint_add_word(struct fingerprint *print, uint64_t word);
void fingerprint_add_bytes(struct fingerprint *print, const void *bytes, size_t size_bytes);
/* Accepts NULL. */
void fingerprint_add_text(struct fingerprint *print, const char *text);
void fingerprint_add_dtype(struct fingerprint *print, struct dtype dtype);
void fingerprint_add_array(struct fingerprint *print, const struct array *array);
/* These two give the free number that a plain number has become, or 0. `value` may be NULL. */
int fingerprint_add_value(struct fingerprint *print, struct value *value);
int fingerprint_add_argument(struct fingerprint *print, const struct argument *argument);
