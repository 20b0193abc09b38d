/* Which tuning values a device gets. docs/tuning.md describes the lookup. */
#pragma once

#include "device/opencl/launch.h"

/* In the order of enum setting_number. */
extern const struct tunables OPENCL_TUNABLES;

struct tuning_lookup {
    struct tuning_changes inherited, tuned;  /* given */
    struct tunable_state states[N_SETTINGS]; /* found */
};

/* Fills in the states, and gives their values. */
struct tuning tuning_look_up(struct tuning_lookup *lookup, const struct opencl_facts *facts,
                             const char *model);

/* The values in force. They can change between steps, and every memo is then dropped. */
struct tuning tuning_of(const struct opencl_facts *facts);
