/* Running a routine of ops/text_op.def on tensors.
 *
 * Where only one text varies, and it has no more entries than elements, the routine's points are
 * those entries and each element looks its result up. Otherwise they are the elements. */
#pragma once

#include "ir/node_text.h"
#include "tensor/text/functions.h"
#include "tensor/texts.h"

struct text_function {
    enum text_op op;
    int mode;
    struct node *table;
    int n_texts, n_numbers;
    struct text_argument texts[TEXT_OPERANDS];
    struct tensor numbers[TEXT_OPERANDS]; /* of 8 bytes */
    bool reads_null_as_empty;             /* and then gives no null */
    /* A point can fail the request, so the points must be the elements that a filter keeps. */
    bool fails_by_point;
};

struct text_points {
    struct text_call call;
    struct shape shape;
    struct node *valid, *keep;
    struct node *of_element; /* i64: each one's point; NULL where the points are the elements */
};

struct text_points text_points_of(struct graph *g, struct text_function function);
/* A tensor of a value, or an entry, for each point. */
struct tensor text_points_spread(struct graph *g, const struct text_points *points,
                                 struct node *values);
struct tensor text_points_spread_entries(struct graph *g, const struct text_points *points,
                                         struct entries entries);

/* The routine's first result, or the text that it writes. */
struct tensor text_apply_number(struct graph *g, struct text_function function, enum type type);
struct tensor text_apply(struct graph *g, struct text_function function);
/* For a routine that reads a value, which has the planes of `dtype`. Where it cannot, the request
 * fails with `problem`; or if that is NULL, the result is null. */
struct tensor text_apply_parser(struct graph *g, struct text_function function, struct dtype dtype,
                                const char *problem);

/* Fails, now or where it is used, for a text of over TEXT_PATTERN_BYTES. */
struct text_argument text_limit_pattern(struct graph *g, struct text_argument pattern,
                                        const char *what);
/* `words` must last as long as the graph's current scope. */
struct node *text_table(struct graph *g, const int32_t *words, int64_t count);
/* Gives a function the two numbers of any kind of time: days, and the microseconds after those. */
void text_function_take_time(struct graph *g, struct text_function *function, struct tensor x);
