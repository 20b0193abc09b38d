/* What `gpucli tune` prints. */
#pragma once

#include "cli/cli.h"
#include "common/buffer.h"

gpuc_status report_values(const struct cli *cli, const gpuc_tuning *tuning, struct failure *err);
/* `attempts` holds each struct tune_attempt, and `unsearched` the names that time ran out for. */
gpuc_status report_search(const struct cli *cli, const gpuc_tuning *start,
                          const struct byte_buffer *attempts, const struct byte_buffer *unsearched,
                          struct failure *err);
