/* The values that fit kernels to a device, by field and by name. They change speed, and the order
 * of a float sum, but no other result. settings/all.def lists them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct tuning {
#define SETTING(name, ...) int name;
#include "device/opencl/codegen/settings/all.def"
};

enum setting_number {
#define SETTING(name, ...) SETTING_##name,
#include "device/opencl/codegen/settings/all.def"
    N_SETTINGS
};

struct tuning_setting {
    const char *name;
    size_t offset_bytes; /* in struct tuning */
    int lowest, highest;
    bool takes_any_integer; /* else only 0 and powers of two */
};

extern const struct tuning_setting TUNING_SETTINGS[N_SETTINGS];

/* Values for some of the settings. Starts zeroed. */
struct tuning_changes {
    bool is_set[N_SETTINGS];
    int values[N_SETTINGS];
};

/* -1 if no setting has that name. */
int tuning_setting_find(const char *name, size_t length);
bool tuning_setting_allows(int number, long value);
int *tuning_field(struct tuning *tuning, int number);
