/* A device's tuning values by name, for the loop thread. Which there are is the backend's affair,
 * and the mock has none. */
#pragma once

#include "device/device.h"

enum {
    MAX_TUNABLES = 128
};

/* Where a value comes from. Each replaces those before it. */
enum tuning_source {
    TUNING_DEFAULT,
    TUNING_VENDOR,
    TUNING_MODEL,
    TUNING_INHERITED, /* tuned for the whole daemon */
    TUNING_TUNED,     /* for this space */
    TUNING_ENVIRONMENT,
    TUNING_LIMIT, /* cut to what the device allows */
};

struct tunable {
    const char *name;
    int lowest, highest;
    bool takes_any_integer; /* else only 0 and powers of two */
};

struct tunable_state {
    int value;
    enum tuning_source source;
};

/* Values for some of a device's tunables, by their numbers. Starts zeroed. */
struct tuning_changes {
    bool is_set[MAX_TUNABLES];
    int values[MAX_TUNABLES];
};

/* Fixed once the device is open, so any thread may read them. */
struct tunables {
    const struct tunable *items;
    int count;
};

/* Adds to `changes`, if there is a tunable of that name which allows the value. */
enum status tunables_change(struct tunables tunables, const char *name, int64_t value,
                            struct tuning_changes *changes, struct error *err);
/* The same for the `length` bytes of "NAME=VALUE". */
enum status tunables_parse(struct tunables tunables, const char *text, size_t length,
                           struct tuning_changes *changes, struct error *err);

struct tunables device_tunables(const struct device *device);
struct tunable_state device_tunable_state(const struct device *device, int number);
/* Replaces what comes from TUNING_INHERITED or TUNING_TUNED, for the steps that have not been
 * queued yet. Only for a device that has tunables. */
void device_tune(struct device *device, enum tuning_source source,
                 const struct tuning_changes *changes);
