/* An engine as a process of the supervisor's: it takes clients from the channel, and ends itself
 * when a device is lost or a launch overruns, since nothing less stops a kernel. */
#pragma once

#include "server/options.h"

/* The whole life of the process. Gives its exit status. */
int supervised_main(const struct options *options);
