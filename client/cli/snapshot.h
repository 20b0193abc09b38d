/* A space's counters and devices at one moment. */
#pragma once

#include "cli/cli.h"

/* Starts zeroed. */
struct snapshot {
    const char *space;
    gpuc_counter *counters;
    gpuc_device *devices;
    size_t n_counters, n_devices;
    double time_s;
};

/* Call snapshot_fini even if it fails. */
gpuc_status snapshot_take(struct snapshot *snapshot, struct cli *cli, struct failure *err);
void snapshot_fini(struct snapshot *snapshot);
/* 0 if the daemon has no such counter. */
uint64_t snapshot_counter(const struct snapshot *snapshot, const char *name);

/* Prints it (output/prometheus.c) in Prometheus's text format. */
void snapshot_print_metrics(const struct snapshot *snapshot);
