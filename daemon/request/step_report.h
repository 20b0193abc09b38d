/* One line of what --explain and --profile show. */
#pragma once

#include "device/device.h"

struct step_report {
    struct step_report *next, *prev;
    const struct device *device;
    int stage;               /* from 1 */
    const char *place;       /* with `explain`: where in the text its stage ends, or NULL */
    const char *description; /* one line: kind, space, method, what it computes */
    const char *arrays;      /* with `explain`: whole lines, on what it reads and writes */
    uint64_t bytes;          /* the least that one run reads and writes */
    /* With `profile`, once the request is done. A loop's iterations are added together. */
    uint64_t runs, kernel_launches, start_ns, duration_ns;
    enum tier tier;    /* that ran it, or with `explain` would */
    bool changed_tier; /* between iterations */
};
