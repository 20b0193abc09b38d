/* Completes the last word of a line: a command, a name, a table's column, a function or a file. */
#pragma once

#include "cli/cli.h"
#include "formats/utf8.h"

struct completion {
    size_t n_matches;
    char addition[256]; /* what all of them go on with */
    char matches[2048]; /* as many as fit, to show */
};

struct completion completion_find(struct cli *cli, struct byte_span typed);
