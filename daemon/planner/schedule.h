/* What the files that schedule share. */
#pragma once

#include "planner/planner.h"

/* A new last draft whose axes are those of `space`, all numbering rows. */
struct step_draft *draft_open(struct planner *p, enum step_kind kind, const struct node *first,
                              const struct shape *space);
void draft_add_store(struct planner *p, struct step_draft *draft, int value, struct draft_slot to,
                     const struct access *at, bool per_row);
void draft_add_whole_array(struct planner *p, struct step_draft *draft,
                           const struct draft_slot *slot);
/* A slot that reads all of `input`. Opens a draft that copies it, if it does not lie in order. */
bool try_whole_input(struct planner *p, const struct node *input, struct draft_slot *slot);
/* The strides of `layout`, with axis k of `shape` being the draft's axis axes[k], or k if NULL. */
struct access access_of(const struct layout *layout, const struct shape *shape, const int *axes);

/* These open new drafts for the node, and give false if one of them is refused. */
bool try_place(struct planner *p, const struct node *node);
bool try_step(struct planner *p, const struct node *node);
/* Opens a map for each of some ranges of an element-wise node's rows, so that each needs only that
 * part of the arrays which it reads. Opens none if it gives false. */
bool try_in_parts(struct planner *p, const struct node *node);
/* Merges a step into a draft of its kind, if its traits allow (struct step_merging). */
bool try_join_step(struct planner *p, struct step_draft *draft, const struct node *node);
