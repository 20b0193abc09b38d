/* Functions of text, with DuckDB's meanings: positions count characters, from 1. Their operands are
 * broadcast together, and a result is null wherever an operand is. Numbers are i64. */
#pragma once

#include "kernels/text/settings.h"
#include "tensor/tensor.h"

/* A str tensor; or, if `constant` is not NULL, that text everywhere. */
struct text_argument {
    struct tensor tensor;
    const char *constant;
};

static inline struct text_argument text_column(struct tensor tensor)
{
    return (struct text_argument){.tensor = tensor};
}

static inline struct text_argument text_constant(const char *constant)
{
    return (struct text_argument){.constant = constant};
}

/* search.c */

struct tensor text_length(struct graph *g, struct text_argument x);
/* 0 where there is none. */
struct tensor text_position(struct graph *g, struct text_argument x, struct text_argument part);
struct tensor text_contains(struct graph *g, struct text_argument x, struct text_argument part);
struct tensor text_has_affix(struct graph *g, struct text_argument x, struct text_argument affix,
                             enum text_side side);
/* `escape` is one ASCII character, or "" for none. */
struct tensor text_like(struct graph *g, struct text_argument x, struct text_argument pattern,
                        const char *escape);

/* edit.c */

/* `count` may be NULL, for all the rest. */
struct tensor text_substring(struct graph *g, struct text_argument x, struct tensor start,
                             const struct tensor *count);
/* `sides` has one or both of enum text_side. */
struct tensor text_trim(struct graph *g, struct text_argument x, struct text_argument characters,
                        int sides);
/* What is trimmed unless the user says otherwise: Unicode's space separators. */
extern const char TEXT_SPACES[];
struct tensor text_split_part(struct graph *g, struct text_argument x,
                              struct text_argument delimiter, struct tensor index);
struct tensor text_replace(struct graph *g, struct text_argument x, struct text_argument old,
                           struct text_argument replacement);
/* At least one part. A null counts as no text, so the result has no nulls. */
struct tensor text_concat(struct graph *g, const struct text_argument *parts, int count);

/* letter_case.c */

enum letter_case {
    LOWER_CASE,
    UPPER_CASE,
};

struct tensor text_in_case(struct graph *g, struct text_argument x, enum letter_case wanted);
struct tensor text_ilike(struct graph *g, struct text_argument x, struct text_argument pattern,
                         const char *escape);

/* cast.c */

/* From str to another dtype. Text that is not such a value fails the request, or unless `safe` is
 * null. */
struct tensor text_parse(struct graph *g, struct tensor x, struct dtype dtype, bool safe);
/* Any tensor as str. */
struct tensor text_format(struct graph *g, struct tensor x);

/* time_format.c */

/* Of a date or a timestamp. */
struct tensor text_strftime(struct graph *g, struct tensor x, const char *format);
/* Gives a timestamp. `safe` is as for text_parse. */
struct tensor text_strptime(struct graph *g, struct text_argument x, const char *format, bool safe);

/* regexp_calls.c. These run on the host. `options` has DuckDB's letters. */

struct tensor text_regexp_matches(struct graph *g, struct text_argument x,
                                  struct text_argument pattern, const char *options);
struct tensor text_regexp_extract(struct graph *g, struct text_argument x,
                                  struct text_argument pattern, int64_t group, const char *options);
struct tensor text_regexp_replace(struct graph *g, struct text_argument x,
                                  struct text_argument pattern, struct text_argument replacement,
                                  const char *options);
