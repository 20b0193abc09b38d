/* What schedule.c shares with schedule_dense.c. */
#pragma once

#include "planner/planner.h"

/* A new last group whose axes are those of `space`, all numbering rows. */
struct group *group_open(struct planner *p, enum step_kind kind, const struct node *first,
                         const struct shape *space);
void group_add_store(struct planner *p, struct group *group, int value, struct draft_slot to,
                     const struct access *at, bool per_row);
/* The strides of `layout`, with axis k of `shape` being the group's axis axes[k], or k if NULL. */
struct access access_of(const struct layout *layout, const struct shape *shape, const int *axes);

/* These open new groups for the node, and give false if one of them is refused. */
bool try_place(struct planner *p, const struct node *node);
bool try_step(struct planner *p, const struct node *node);
/* Adds a compaction to one by the same mask, or an aggregate to one by the same positions. */
bool try_join_step(struct planner *p, struct group *group, const struct node *node);
