/* Replaying the iterations of a loop. An iteration is recorded if it leaves the state that it found
 * (loop_state.h), but for the buffers and the plain numbers, so a replay only swaps those. The
 * recordings are the loop's own, and end with it. */
#pragma once

#include "interp/trace.h"
#include "request/run.h"

struct iteration_replayer {
    struct loop_replayer hooks;
    struct graph_run *run;
    struct loop_memory *spares;
};

struct iteration_replayer iteration_replayer_of(struct graph_run *run);
