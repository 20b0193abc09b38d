/* The file of a device model's tuned values, `tuning/MODEL` in a state folder. It is replaced whole
 * or not at all, and used whole or not at all. docs/tuning.md has its format. These block. */
#pragma once

#include "device/tunable.h"

/* Leaves `changes` alone if there is no file, or if it fails. The error names the file. */
enum status tuned_file_read(const char *state_dir, const struct device *device,
                            struct tuning_changes *changes, struct error *err);
/* Removes the file if `changes` sets nothing. */
enum status tuned_file_write(const char *state_dir, const struct device *device,
                             const struct tuning_changes *changes, struct error *err);
