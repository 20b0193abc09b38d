/* A join with a further condition: the pairs of equal keys are found first, and those that fail the
 * condition then count as never having matched. */
#pragma once

#include "relational/join/rows.h"

/* The kind of join that finds the pairs for one of `kind`, which is not a right join. */
enum join_kind join_candidate_kind(enum join_kind kind);
/* The rows of the join. `passes` has a bool for each of the candidates, and holds only for those
 * that are kept and have both rows. */
struct join_rows join_rows_restrict(struct graph *g, enum join_kind kind,
                                    struct join_rows candidates, struct node *passes,
                                    struct join_side left, struct join_side right);
