/* A value on a terminal: aligned, and abridged to its first and last rows and the columns that fit.
 * Only what is shown is downloaded. */
#pragma once

#include "cli/cli.h"

/* Whether values that go to standard output are to be previewed. */
bool preview_is_wanted(const struct cli *cli, const struct format_options *options);
gpuc_status preview_print(struct cli *cli, gpuc_handle handle, struct failure *err);
