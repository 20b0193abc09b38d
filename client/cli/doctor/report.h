/* What doctor finds, printed as it goes: lines for people, or the items of an open JSON list. */
#pragma once

#include "formats/failure.h"

enum severity {
    SEVERITY_OK,
    SEVERITY_WARNING, /* a GPU may be going unused, or cannot do everything */
    SEVERITY_FAILED   /* something does not work */
};

struct doctor_report {
    bool json;
    int n_ready_cards; /* cards that have their drivers and device node */
};

/* `advice` says what to do, or is NULL. */
void doctor_report_add(const struct doctor_report *report, enum severity severity,
                       const char *advice, const char *format, ...) PRINTF_LIKE(4, 5);
