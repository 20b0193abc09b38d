/* Tries tuning values on a device, in a space of their own. That has its own engine, so a value
 * that gives wrong answers or crashes the driver reaches no other client. */
#pragma once

#include "cli/tune/search.h"
#include "proto/host.h"

/* The sizes that a workload's text calls `n`, `width` and `side`. */
struct workload_sizes {
    int64_t length, width, side;
};

struct testbed {
    struct tune_trials trials;
    const char *socket_path;
    const gpuc_device *device;
    const gpuc_tuning *start;            /* the values that give the right answers */
    struct workload_sizes full, awkward; /* answers are checked at both, and the first is timed */
    double started_s, budget_s;

    gpuc_connection *conn;
    gpuc_handle inputs[N_WORKLOAD_INPUTS];
    struct workload_sizes sizes; /* of the inputs */
    int64_t seed;
    bool is_timeable; /* the inputs are full size, and no faulty kernel has run on them */
};

/* `socket_path`, `device` and `start` must last. Call testbed_fini even if it fails. */
gpuc_status testbed_init(struct testbed *testbed, const char *socket_path,
                         const gpuc_device *device, const gpuc_tuning *start, double budget_s,
                         struct failure *err);
void testbed_fini(struct testbed *testbed);
