/* Which requests are calls of a `@batch` function, and which of those can be joined. */
#pragma once

#include "request/pipeline.h"

enum {
    BATCH_MAX_ARGUMENTS = 16
};

struct batch_call {
    const struct pipeline *pipeline;
    const char *name;             /* of the function, unless it is called by handle */
    const struct value *function; /* no reference */
    int64_t rows;                 /* axis 0 of every array argument */
    int64_t length;               /* the longest axis 1 among them, or 0 */
};

/* False unless the pipeline is nothing but such a call, of arrays that can be joined. */
bool batch_call_of(const struct engine *engine, const struct pipeline *pipeline,
                   struct batch_call *call);
/* Whether its name still stands for its function. */
bool batch_call_is_current(const struct engine *engine, const struct batch_call *call,
                           uint64_t function_id);
bool batch_calls_match(const struct batch_call *a, const struct batch_call *b,
                       const struct batching *batching);
