/* Tries tuning values on a device, in a space of their own. That has its own engine, so a value
 * that gives wrong answers or crashes the driver reaches no other client. */
#pragma once

#include "cli/tune/search.h"

#define TUNE_SPACE "gpuc-tune"

/* What workloads know as `n`, `width` and `side`. */
struct sizes {
    int64_t length, width, side;
};

struct rig {
    struct trials trials;
    const char *socket_path;
    const gpuc_device *device;
    const gpuc_tuning *start;   /* the values that give the right answers */
    struct sizes full, awkward; /* answers are checked at both, and the first is timed */
    double started_s, budget_s;

    gpuc_connection *conn;
    gpuc_handle inputs[N_WORKLOAD_INPUTS];
    struct sizes sizes; /* of those */
    int64_t seed;
    bool is_timeable; /* they are of the full size, and no faulty kernel has run since */
};

/* `socket_path`, `device` and `start` must last. Call rig_fini even if it fails. */
gpuc_status rig_init(struct rig *rig, const char *socket_path, const gpuc_device *device,
                     const gpuc_tuning *start, double budget_s, struct failure *err);
void rig_fini(struct rig *rig);
