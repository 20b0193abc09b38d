/* The general launcher of each kind of step, for the table in launchers.c. */
#pragma once

#include "device/opencl/general/general.h"

extern const struct general_launcher general_map;
