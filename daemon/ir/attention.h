/* Attention as one step, which never writes its scores. */
#pragma once

#include "ir/primitives.h"

/* softmax(queries @ transpose(keys) * scale + bias) @ values, over the last two axes. The first
 * three have one float type and the same batches. */
struct attention {
    struct node *queries, *keys, *values;
    struct node *bias; /* NULL, or f32 with those batches; either of its last sizes may be 1 */
    double scale;
    bool is_causal;
    enum attention_blanks blanks;
};

/* Whether node_attention takes it. It does not if the step lacks its type or sizes or would be slow
 * at them, or if a gradient may be wanted. The bias makes no difference. */
bool attention_can_fuse(const struct graph *g, const struct attention *attention);
struct node *node_attention(struct graph *g, const struct attention *attention);

/* The f32 bias that stands for floats to add to the scores, or for bools that say which scores
 * count. It has a size of 1 along the axes on which `mask` is seen not to vary. */
struct node *attention_bias(struct graph *g, struct node *mask);

/* weights @ values as such a step, if `weights` is a softmax of a product. Else NULL. */
struct node *attention_recognize(struct graph *g, struct node *weights, struct node *values);
