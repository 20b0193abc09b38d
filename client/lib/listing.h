/* Requests whose reply is a list of descriptions of values. */
#pragma once

#include "connection.h"

/* Sends `request` and lists its reply's values. `values` and `count` may be NULL. */
gpuc_status listing_call(gpuc_connection *conn, Gpuc__Request *request, gpuc_value **values,
                         size_t *count, gpuc_error *err);
/* Sets whichever of the two is not NULL to an empty list. */
void listing_clear(gpuc_value **values, size_t *count);
