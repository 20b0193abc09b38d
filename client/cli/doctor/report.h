/* What doctor finds, printed as it goes: lines for people, or the items of an open JSON list. */
#pragma once

#include "formats/failure.h"

enum verdict {
    VERDICT_OK,
    VERDICT_WARNING, /* a GPU may be going unused */
    VERDICT_FAILED   /* something does not work */
};

struct findings {
    bool json;
    int n_ready_cards; /* that have all they need */
};

/* `advice` says what to do, or is NULL. */
void findings_add(const struct findings *findings, enum verdict verdict, const char *advice,
                  const char *format, ...) PRINTF_LIKE(4, 5);

/* Looks at the machine's cards, kernel drivers, device nodes and OpenCL drivers. It loads no
 * driver. Every path is taken under $GPUC_DOCTOR_ROOT, if that is set. */
void machine_examine(struct findings *findings);
