/* The values that -a and -s bind for one pipeline request. */
#pragma once

#include "cli/cli.h"

/* Starts zeroed. */
struct bindings {
    gpuc_arg *args;
    size_t count;
    /* The options that are left for the output: those that describe a bound file are not. */
    struct format_options output;
};

/* Checks the flags, without reading a file or connecting. */
gpuc_status bindings_parse(struct bindings *bindings, const struct cli_options *options,
                           struct failure *err);
/* Connects, and uploads the files. */
gpuc_status bindings_upload(struct bindings *bindings, struct cli *cli, struct failure *err);
void bindings_fini(struct bindings *bindings, struct cli *cli);
