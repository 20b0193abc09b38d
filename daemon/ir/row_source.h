/* Telling arrays apart by what their elements stand for, where their shapes may be equal.
 *
 * group_by must know whether a result has an element for each group or for each row, and there may
 * be as many groups as rows. So it makes its list of groups a *row source*. A node that is made
 * later has the row source of its inputs, unless it is a reduction or a step that does not keep
 * elements in line. A gather has that of its positions. Among several, the newest is taken. */
#pragma once

#include "ir/node.h"

void node_make_row_source(struct graph *g, const struct node *source);
bool node_has_row_source(const struct node *node, const struct node *source);

/* The same values, with the row source of `model` if that is newer. */
struct node *node_line_up(struct graph *g, struct node *node, const struct node *model);

/* For a node that has just been made. */
void node_inherit_row_source(struct graph *g, const struct node *node);
/* For a node that takes the place of `from` in another scope. */
void node_copy_row_source(struct graph *g, const struct node *to, const struct node *from);
