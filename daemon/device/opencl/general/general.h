/* The general tier: ways to run any step with a closed set of programs, which depend on the device
 * and its tuning but never on a step. docs/internals/tiers.md has the design.
 *
 * A general launcher is called twice for a step. The first call is a rehearsal, in which programs
 * are only asked for, scratch is only counted (and is NULL), and nothing is enqueued. The second
 * comes once every program is built and all of that scratch is held. So a launcher does the same
 * both times, down to the order and sizes of its scratch, and need not get its programs or scratch
 * before it enqueues. It keeps no memo. */
#pragma once

#include "device/opencl/launch.h"

struct general_launcher {
    /* In a rehearsal, E_UNSUPPORTED makes the step wait for its fused programs. NULL for a kind
     * that fuses nothing, so that its own launcher has a closed set of programs. */
    enum status (*run)(struct launch *launch);
    /* Asks for every program that `run` can use, but those of other kinds. It is called as a
     * rehearsal with no step, so it may run synthetic steps on arrays whose memory is NULL. */
    enum status (*request_programs)(struct launch *launch);
};

/* The table in launchers.c. NULL for a kind that has none. */
const struct general_launcher *general_launcher_of(enum step_kind kind);

/* Asks for the whole closed set. To be called as a rehearsal; `launch` needs no step. */
enum status general_request_programs(struct launch *launch);

/* Records that the step has no general way, and gives E_UNSUPPORTED. */
enum status general_decline(struct launch *launch);

/* Adds to the estimate of how much longer the general way takes than the fused one. Interpreting
 * and scratch are counted already. */
void general_add_cost(struct launch *launch, double cost_ns);
