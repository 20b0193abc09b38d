/* The arguments that convolutions and pools share. Their input is [batch, channels, sizes...]. */
#pragma once

#include "interp/builtin.h"
#include "ir/windows.h"

enum {
    FIRST_WINDOW_AXIS = 2
};

enum padding_rule {
    PADDING_GIVEN,
    PADDING_SAME,       /* an odd one goes after */
    PADDING_SAME_LOWER, /* or before */
};

struct padding {
    enum padding_rule rule;
    int64_t before[MAX_WINDOW_RANK], after[MAX_WINDOW_RANK];
};

/* The data of a settled array of numbers without nulls. */
struct node *window_operand(struct graph *g, const struct builtin_call *call, struct tensor x);
/* An argument that is a number from `least` for all `rank` axes, or one for each. Leaves `numbers`
 * as they are if it is not given. */
void window_numbers(struct graph *g, const struct builtin_call *call, const char *name, int rank,
                    int64_t least, int64_t *numbers);
/* How many of the axes of `x` windows slide along. */
int window_rank(struct graph *g, const struct builtin_call *call, const struct node *x);
/* Windows over `x` by the call's stride and dilation, with `count` and `before` yet to be set. */
struct windows windows_begin(struct graph *g, const struct builtin_call *call, const struct node *x,
                             const int64_t *taps, const int64_t *default_strides);
struct padding padding_parse(struct graph *g, const struct builtin_call *call, int rank,
                             int64_t least);
/* Under a rule, shares `total` between the two ends of an axis. */
void padding_share(struct padding *padding, int axis, int64_t total);
/* Sets `count` and `before` by the call's padding, which it gives. With `rounds_up`, a last window
 * that starts before the padding after the input may reach past it. */
struct padding windows_place(struct graph *g, const struct builtin_call *call,
                             struct windows *windows, bool rounds_up);
