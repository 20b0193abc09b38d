/* Calls of a `@batch` function that wait while other connections' calls of it run.
 *
 * The first to wait then leads: its request runs the function once for all that match it, and each
 * gets a view of its rows. If that run fails or cannot be split, each runs alone. */
#pragma once

#include "request/pipeline.h"

/* As request_run. */
enum status request_run_batched(struct request *request, const struct pipeline *pipeline,
                                struct pipeline_output *output);
/* When the request's run of such a function is over. */
void batch_end_run(struct request *request);
/* The id of the request whose run it waits for, or 0. */
uint64_t batch_blocker(const struct request *request);
