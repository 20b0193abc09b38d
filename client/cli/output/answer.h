/* Prints what a pipeline gave: its plan, its results and its profile. */
#pragma once

#include "cli/cli.h"

/* The request flags of --check and --explain, under which nothing runs; 0 for a real run. A profile
 * needs a real run, and lists the plan's steps itself. */
uint64_t dry_run_flags(const struct cli_options *options);
/* With -o, the last result goes to the file, as `output` says, and the others are printed. */
gpuc_status answer_print(struct cli *cli, gpuc_job *job, const struct format_options *output,
                         struct failure *err);
