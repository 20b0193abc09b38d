/* Which tuning values a device gets. docs/kernels.md tells how GPUC_TUNING overrides them. */
#pragma once

#include "device/opencl/launch.h"

/* Each replaces those before it. */
enum tuning_source {
    TUNING_DEFAULT,
    TUNING_VENDOR,
    TUNING_MODEL,
    TUNING_TUNED,
    TUNING_ENVIRONMENT,
    TUNING_LIMIT, /* cut to what the device allows */
};

struct tuning_lookup {
    struct tuning tuning;
    enum tuning_source sources[N_SETTINGS];
};

/* `tuned` may be NULL. */
struct tuning_lookup tuning_look_up(const struct opencl_facts *facts, const char *model,
                                    const struct tuning_changes *tuned);

/* The values in force. From any thread. */
struct tuning tuning_of(const struct opencl_facts *facts);
