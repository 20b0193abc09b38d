/* An aggregate of each row's frame. Its time does not depend on how wide the frames are. */
#pragma once

#include "relational/group.h"
#include "relational/window/frame.h"

/* It has the type that it has for a group, and over an empty frame the value that it has over no
 * rows. Floats are added pairwise in f64. A pick follows the window's order. */
struct tensor window_aggregate(struct graph *g, struct row_window *window,
                               struct window_frame frame, const struct group_aggregate *aggregate);
