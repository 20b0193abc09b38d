/* The values that fit kernels to a device. They change speed, and the order of a float sum, but no
 * other result. docs/kernels.md tells how GPUC_TUNING overrides them. */
#pragma once

#include "device/opencl/launch.h"

/* Each is a power of two, or else 0 or 1 for a switch. */
struct tuning {
#define SETTING(name, ...) int name;
#include "device/opencl/codegen/settings/all.def"
#undef SETTING
};

/* From any thread. */
struct tuning tuning_of(const struct opencl_facts *facts);
