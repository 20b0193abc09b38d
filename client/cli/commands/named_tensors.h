/* put and get for a file of many named tensors, each of which has a name of its own on the daemon:
 * the prefix, two underscores, and the tensor's name as tensor_name.h spells it. */
#pragma once

#include "cli/cli.h"

/* The names change all together or not at all. An empty prefix adds nothing. */
gpuc_status named_tensors_put(struct cli *cli, const char *prefix, const gpuc_value *tensors,
                              struct failure *err);
/* Writes what the operands stand for, as it is at one moment. Each is an array's name, or else a
 * prefix, which is taken off the names that it starts. */
gpuc_status named_tensors_get(struct cli *cli, const char *path, struct failure *err);
