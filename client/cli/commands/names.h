/* Descriptions of named values. */
#pragma once

#include "cli/cli.h"

/* A row for each, or a JSON list. */
gpuc_status names_print(const struct cli *cli, const gpuc_value *values, size_t n_values,
                        struct failure *err);
/* Describes each column of the table with its nulls and range, which the device works out. */
gpuc_status columns_print(struct cli *cli, gpuc_handle handle, const gpuc_value *table,
                          struct failure *err);
