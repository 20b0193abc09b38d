/* The name that a table is being read for. A reader may send rows there as it goes, so that it
 * need not hold them all. Its dataset is then a table of no rows, which has the final types. */
#pragma once

#include "formats/failure.h"

struct destination {
    const char *name;
    const char *device;         /* or NULL */
    const gpuc_value *existing; /* the description of what is appended to, or NULL */
    /* As gpuc_load_write. */
    gpuc_status (*write)(struct destination *destination, int64_t first_row, const gpuc_value *rows,
                         struct failure *err);
    /* Tells how another process reaches the daemon. */
    gpuc_status (*locate)(struct destination *destination, gpuc_connect_options *options,
                          struct failure *err);
};
