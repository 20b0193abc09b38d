/* The launcher of each kind of step, for the table in launchers.c. */
#pragma once

#include "device/opencl/launch.h"

extern const struct launcher map_launcher;
extern const struct launcher raster_launcher;
extern const struct launcher reduce_launcher;
extern const struct launcher scan_launcher;
extern const struct launcher compact_launcher;
extern const struct launcher scatter_launcher;
extern const struct launcher sort_launcher;
extern const struct launcher text_launcher;
extern const struct launcher select_launcher;
extern const struct launcher aggregate_launcher;
extern const struct launcher hash_launcher;
extern const struct launcher matmul_launcher;
extern const struct launcher attention_launcher;
