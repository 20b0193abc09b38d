/* One request's dealings with recordings: replaying one, or else making one as it is traced. */
#pragma once

#include "interp/trace.h"
#include "request/recording/recorder.h"
#include "request/run.h"

/* Starts zeroed, and lasts until the graph has ended. */
struct reuse {
    struct fingerprint inputs;
    struct replay_progress progress;
    struct recorder recorder;
    struct script *script;
    unsigned n_globals;
    bool is_wanted; /* what is recorded is to be kept */
};

/* All of these come after the request has taken its names. */

/* Whether running it now would begin with a replay. */
bool reuse_would_replay(struct reuse *reuse, struct trace *t, struct graph_run *run,
                        const struct pipeline *pipeline);
/* True if a replay has queued all its work, so that `progress` has its values. Otherwise it is to
 * be traced, and `run` may have been given a recorder. */
bool reuse_replay(struct reuse *reuse, struct trace *t, struct graph_run *run,
                  const struct pipeline *pipeline);
/* After tracing, once the recorder has the values. */
void reuse_keep(struct reuse *reuse, struct trace *t, struct graph_run *run);
