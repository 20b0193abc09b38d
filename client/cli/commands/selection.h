/* The names that a command's operands stand for. Each operand is a name, or else a prefix that
 * stands for every name under it, as `net` does for `net__fc1__weight`. */
#pragma once

#include "cli/cli.h"

/* Starts zeroed. */
struct name_selection {
    gpuc_value *values; /* sorted by name, each once */
    const char **names; /* of `values` */
    size_t count;
};

/* With no operands, selects all names. Finish the selection even after a failure. */
gpuc_status selection_make(struct name_selection *selection, struct cli *cli, struct failure *err);
void selection_fini(struct name_selection *selection);
