/* The values that fit kernels to a device. They change speed, and the order of a float sum, but no
 * other result. settings/all.def lists them. */
#pragma once

struct tuning {
#define SETTING(name, ...) int name;
#include "device/opencl/codegen/settings/all.def"
};

enum setting_number {
#define SETTING(name, ...) SETTING_##name,
#include "device/opencl/codegen/settings/all.def"
    N_SETTINGS
};
