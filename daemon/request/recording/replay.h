/* Carrying out a recording, with the buffers of a fingerprint and the graph's input numbers. */
#pragma once

#include "request/recording/fingerprint.h"
#include "request/recording/progress.h"
#include "request/run.h"

/* True if it came to the end of `recording` or of a branch, which `progress` then has. Otherwise
 * tracing must go on from `progress`, and `is_wanted` tells whether to keep what it records. The
 * graph's current scope holds what `progress` points to, which must last as long. */
bool replay_run(struct graph_run *run, struct recording_cache *cache,
                const struct fingerprint *inputs, struct recording *recording,
                struct replay_progress *progress, bool *is_wanted);

/* One of the values of a replay that came to its end. The current scope holds it. */
struct value *replay_value(struct graph *g, const struct replay_progress *progress,
                           const struct recorded_value *recorded);
