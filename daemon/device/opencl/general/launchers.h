/* The general launcher of each kind of step, for the table in launchers.c. */
#pragma once

#include "device/opencl/general/general.h"

extern const struct general_launcher general_map;
extern const struct general_launcher general_rows;
extern const struct general_launcher general_compact;
extern const struct general_launcher general_scatter;
extern const struct general_launcher general_sort;
extern const struct general_launcher general_text;
extern const struct general_launcher general_select;
extern const struct general_launcher general_matmul;
extern const struct general_launcher general_aggregate;
extern const struct general_launcher general_hash_insert;
extern const struct general_launcher general_hash_find;
extern const struct general_launcher general_attention;
