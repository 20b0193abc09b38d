/* Hive's partitions: a folder called key=value gives a column to the files below it. */
#pragma once

#include "formats/codec.h"

/* Fills the keys of reading->files. A folder counts if it lies below what the given paths share or,
 * in an append, if the table has such a column. */
gpuc_status partition_keys_find(const struct reading *reading, struct failure *err);
