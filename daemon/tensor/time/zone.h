/* Time zones, from the system's tzdata: the folder $TZDIR, or else /usr/share/zoneinfo.
 *
 * A zone's file is read once, and is then kept for as long as the process runs, so what is traced
 * with it may be recorded. A name reaches only files within that folder. */
#pragma once

#include "base/error.h"

/* The calendar, and so every rule of a zone, repeats after 400 years. */
#define ZONE_CYCLE_SECONDS (INT64_C(146097) * 86400)

/* All are in seconds, since 1970 or ahead of UTC. */
struct zone {
    int n_changes;
    int64_t *changes; /* ascending */
    int64_t *offsets; /* before each change, and then after the last */
    /* Not negative. The changes cover a cycle from this time, and later ones repeat those. */
    int64_t cycle_start;
};

enum status zone_find(const char *name, const struct zone **zone, struct error *err);
