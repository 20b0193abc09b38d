/* What a loop's iteration inherits from the one before, as a fingerprint. All else that it can see
 * lies in enclosing scopes, of which the fingerprint says only whether they have changed. */
#pragma once

#include "interp/trace.h"
#include "request/recording/fingerprint.h"

struct loop_state {
    struct fingerprint print;
    struct node_list nodes;          /* all those of the iteration's scope; each is resident */
    VECTOR(struct object *) numbers; /* plain ones, whose values are not in the fingerprint */
};

/* Between two iterations, in the scope of the next. It is made in `scratch`. The graph's
 * `is_recorded` must be set, and is cleared if there can be no fingerprint. */
void loop_state_take(struct loop_state *state, struct trace *t, struct scope *scratch);
bool loop_states_match(const struct loop_state *a, const struct loop_state *b);

/* One of the numbers, as an input. */
struct free_number loop_state_input(const struct object *number);
