/* A progress bar on standard error, if that is a terminal, for work that has taken half a second.
 * Long work asks here whether the user has interrupted it. */
#pragma once

#include <gpuc.h>
#include <signal.h>

enum {
    PROGRESS_INTERVAL_MS = 100
};

/* Set by the prompt's handler of SIGINT. Outside the prompt that signal ends the process. */
extern volatile sig_atomic_t interrupted;

void progress_start(const char *activity);
/* A total of 0 is unknown. Gives false once the user has interrupted. */
bool progress_update(uint64_t done, uint64_t total);
/* Takes the bar off the screen, before anything else is printed. */
void progress_clear(void);
/* Starts an activity, and gives transfer options that report to it. */
gpuc_transfer_options progress_transfer(const char *activity);
