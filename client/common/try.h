/* Passing a failure up, in the library and in gpucli alike. */
#pragma once

#include <gpuc.h>

/* Returns from the calling function unless `call` gives GPUC_OK. */
#define TRY(call)                        \
    do {                                 \
        gpuc_status try_status = (call); \
        if (try_status != GPUC_OK)       \
            return try_status;           \
    } while (0)
