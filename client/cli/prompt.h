/* gpucli with no command: reads commands and pipelines from standard input, on one connection. */
#pragma once

#include "cli/cli.h"

/* Gives the exit status. At a terminal it outlives failures; from a script it ends at the first. */
int prompt_run(struct cli *cli);
