/* What doctor can learn of the machine without a daemon. */
#pragma once

#include "cli/doctor/report.h"

/* Looks at the machine's cards, kernel drivers, device nodes and OpenCL drivers. It loads no
 * driver. Every path is taken under $GPUC_DOCTOR_ROOT, if that is set. */
void probe_machine(struct doctor_report *report);
