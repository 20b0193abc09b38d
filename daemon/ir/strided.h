/* Looking through views, for a step that reads a whole array by strides of its own. */
#pragma once

#include "ir/node.h"

/* The elements of `base` that `layout` picks for `shape`. */
struct strided_view {
    struct node *base;
    struct shape shape;
    struct layout layout;
};

struct strided_view strided_of(struct node *node);
/* Moves to the input of `base`, if that is a view which strides can see through. */
bool strided_enter_view(struct strided_view *strided);
/* Does so while the input is worth having whole: it is in memory, or is not much larger. */
void strided_enter_views(struct strided_view *strided);
/* A bit for each axis along which the elements may differ. It looks into element-wise nodes. */
unsigned strided_varying_axes(struct strided_view strided);
