/* The search for better tuning values: one setting at a time, step by step from its present value
 * for as long as each step wins. A step wins if every workload still gives the right answer, none
 * is slower, and one of the setting's own is faster beyond the noise of its timings. */
#pragma once

#include "cli/tune/workloads.h"
#include "common/buffer.h"
#include "formats/failure.h"

enum tune_verdict {
    VERDICT_KEPT,
    VERDICT_NO_FASTER,
    VERDICT_SLOWER,
    VERDICT_WRONG,
    VERDICT_FAILED, /* the values do not fit the device, or a kernel does not build or run */
};

/* Where values are tried. Each function gets all of the search's settings, and gives
 * GPUC_E_TIMEOUT once the time is up, which ends the search well. Any other failure ends it badly.
 */
struct tune_trials {
    /* Whether the workload's answer is that of the values that the search began with. It is
     * VERDICT_KEPT if so, and VERDICT_NO_FASTER if the workload cannot run with those either. */
    gpuc_status (*check)(struct tune_trials *trials, const gpuc_setting *settings,
                         const struct workload *workload, enum tune_verdict *verdict,
                         struct failure *err);
    /* Gives 0 seconds if the workload fails. */
    gpuc_status (*time)(struct tune_trials *trials, const gpuc_setting *settings,
                        const struct workload *workload, double *seconds, struct failure *err);
};

/* One value that was tried. */
struct tune_attempt {
    const char *setting;
    int64_t from, to;
    enum tune_verdict verdict;
    const char *workload; /* that decided the verdict, or that gained the most */
    double speed;         /* of that workload, relative to before; 0 if it was not timed */
};

struct tune_search {
    struct tune_trials *trials;
    gpuc_setting *settings; /* the best so far */
    size_t n_settings;
    struct byte_buffer attempts; /* of struct tune_attempt */
};

/* NULL if the search has none of that name. */
gpuc_setting *search_setting(const struct tune_search *search, const char *name);
/* Improves one setting, if the search has it. What was won stays, even after a failure. */
gpuc_status search_improve(struct tune_search *search, const struct searched_setting *searched,
                           struct failure *err);
