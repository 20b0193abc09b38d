/* Prints what a pipeline gave: its plan, its results and its profile. */
#pragma once

#include "cli/cli.h"

/* With -o, the last result goes to the file, as `output` says, and the others are printed. */
gpuc_status answer_print(struct cli *cli, gpuc_job *job, const struct format_options *output,
                         struct failure *err);
