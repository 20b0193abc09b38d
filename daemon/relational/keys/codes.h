/* Turns the keys of each row, however many and of whatever types, into one small number that can
 * index an array. Rows get the same code exactly when their keys are the same, as order.h says.
 *
 * Keys that span a short range are their own codes, less the lowest; the codes of several
 * keys combine as a mixed-radix number. A hash table or a sort numbers those that lie too far
 * apart. Each key has one axis. */
#pragma once

#include "relational/keys/decoder.h"

/* Some rows' keys. Only the rows where `live` (NULL for all) holds take part. */
struct key_rows {
    const struct tensor *keys;
    struct node *live;
};

struct key_request {
    int n_keys;
    struct key_rows rows;   /* a null is a value here, above all others */
    struct key_rows probes; /* if it has keys, they are looked up among those of `rows` */
    bool ordered;           /* codes must ascend as the keys do */
    /* Ranges may be taken from a sample, which saves a pass over the keys. Not with probes. */
    bool may_guess;
};

/* The numbers of the live rows in the order of their codes, and those codes. Both are i64. */
struct sorted_rows {
    struct node *rows, *codes;
};

struct key_codes {
    int64_t count; /* how many codes there are, in use or not; at least 1 */
    /* i64. -1 for a row that is not live, and for a probe that no row can have the code of. */
    struct node *rows, *probes;
    /* The last code is for rows outside the guessed ranges. If any row has it, the codes must
     * be found again without guessing. */
    bool guessed;
    const struct key_decoder *decoder;
    struct sorted_rows sorted; /* if the codes came from a sort; every one is then in use */
};

/* Probes have the types and dictionaries of the rows' keys. Reads sizes back. */
struct key_codes key_codes_find(struct graph *g, const struct key_request *given);

/* The narrowest type that node_aggregate takes for counting or numbering this many rows. Its
 * highest value, which is what REDUCE_MIN gives of nothing, is never the number of a row. */
static inline enum type row_number_type(int64_t n_rows)
{
    return n_rows < UINT32_MAX ? TYPE_U32 : TYPE_U64;
}

/* For each code, the reduction of its rows' `values`, as node_aggregate. */
struct node *key_codes_reduce(struct graph *g, const struct key_codes *codes, enum reduce_op op,
                              struct node *values);
/* For each code, the number of the first row that has it, and how many do. */
struct node *key_codes_first_rows(struct graph *g, const struct key_codes *codes);
struct node *key_codes_sizes(struct graph *g, const struct key_codes *codes, struct node *live);
/* Whether each is the number of a row, rather than its type's highest value. */
struct node *row_exists(struct graph *g, struct node *row_numbers);
/* The element of `by_code` for each of `codes`, and any element for a code of -1. */
struct node *code_look_up(struct graph *g, struct node *by_code, struct node *codes);
