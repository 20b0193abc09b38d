/* Whether rows can be appended to what a name holds. One message names every column that cannot. */
#pragma once

#include "state.h"

/* `positions` has each array's column, which is past the load's last if there is none. An array
 * that `is_blank` has nothing but nulls, and so fits any column. */
gpuc_status clash_check_rows(const gpuc_load *load, const gpuc_value *rows, const size_t *positions,
                             const bool *is_blank, gpuc_error *err);
/* Fails if some column was never written. */
gpuc_status clash_check_complete(const gpuc_load *load, gpuc_error *err);
