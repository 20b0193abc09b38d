/* stats --prometheus. The names of spaces and devices hold nothing that a label must escape. */
#include <inttypes.h>

#include "cli/snapshot.h"

/* The counters that only grow. Any other, a later daemon's included, is a gauge. */
static const char *const totals[] = {
    "bytes_uploaded",  "bytes_downloaded",
    "bytes_moved",     "kernel_launches",
    "kernel_compiles", "kernel_cache_hits",
    "plans_made",      "plan_cache_hits",
    "requests",        "requests_failed",
    "engines_lost",    "spills",
    "unspills",        "traces",
    "replays",         "iterations_replayed",
    "steps_fused",     "steps_general",
    "batches",         "calls_batched",
};

static const struct {
    const char *name;
    size_t offset;
} device_gauges[] = {
    {"memory_bytes", offsetof(gpuc_device, memory_bytes)},
    {"limit_bytes", offsetof(gpuc_device, limit_bytes)},
    {"resident_bytes", offsetof(gpuc_device, resident_bytes)},
};

static void print_counter(const gpuc_counter *counter, const char *space)
{
    bool is_total = false;
    for (size_t i = 0; i < ARRAY_LEN(totals); i++)
        is_total |= strcmp(totals[i], counter->name) == 0;
    const char *suffix = is_total ? "_total" : "";
    printf("# TYPE gpuc_%s%s %s\n", counter->name, suffix, is_total ? "counter" : "gauge");
    printf("gpuc_%s%s{space=\"%s\"} %" PRIu64 "\n", counter->name, suffix, space, counter->value);
}

void snapshot_print_metrics(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->n_counters; i++)
        print_counter(&snapshot->counters[i], snapshot->space);
    for (size_t i = 0; i < ARRAY_LEN(device_gauges); i++) {
        printf("# TYPE gpuc_device_%s gauge\n", device_gauges[i].name);
        for (size_t k = 0; k < snapshot->n_devices; k++) {
            const gpuc_device *device = &snapshot->devices[k];
            printf("gpuc_device_%s{space=\"%s\",device=\"%s\"} %" PRIu64 "\n",
                   device_gauges[i].name, snapshot->space, device->name,
                   *(const uint64_t *)((const char *)device + device_gauges[i].offset));
        }
    }
}
