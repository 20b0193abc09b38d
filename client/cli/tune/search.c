#include "cli/tune/search.h"

#include <math.h>

#define LEAST_GAIN 1.02
#define MOST_LOSS 1.02
#define PLAIN_LOSS 1.2 /* which two rounds are enough to show */

enum {
    /* Two values of equal speed come apart this many times in a row once in 3432 tries. */
    ROUNDS = 7,
    /* Integers up to here move by one, and larger ones by half. */
    SMALL_INTEGER = 8,
};

struct contest {
    struct search *search;
    const struct searched_setting *searched;
    gpuc_setting *setting;
    struct attempt attempt;
};

gpuc_setting *search_setting(const struct search *search, const char *name)
{
    for (size_t i = 0; i < search->n_settings; i++)
        if (strcmp(search->settings[i].name, name) == 0)
            return &search->settings[i];
    return NULL;
}

static bool is_listed(const char *list, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = list; (at = strstr(at, name)); at += length)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static gpuc_status time_with(struct contest *contest, int64_t value,
                             const struct workload *workload, double *seconds, struct failure *err)
{
    struct trials *trials = contest->search->trials;
    contest->setting->value = value;
    return trials->time(trials, contest->search->settings, workload, seconds, err);
}

/* Times the two values in turn, until the verdict is plain. To be faster, the slowest round of the
 * new one must beat the fastest of the old. */
static gpuc_status race(struct contest *contest, const struct workload *workload,
                        enum verdict *verdict, double *speed, struct failure *err)
{
    double old_best = INFINITY, new_best = INFINITY, new_worst = 0;
    for (int round = 1; round <= ROUNDS; round++) {
        double old_s, new_s;
        TRY(time_with(contest, contest->attempt.from, workload, &old_s, err));
        TRY(time_with(contest, contest->attempt.to, workload, &new_s, err));
        if (old_s == 0 || new_s == 0) {
            *verdict = old_s == 0 ? VERDICT_NO_FASTER : VERDICT_FAILED;
            *speed = 0;
            break;
        }
        old_best = fmin(old_best, old_s);
        new_best = fmin(new_best, new_s);
        new_worst = fmax(new_worst, new_s);
        *speed = old_best / new_best;
        *verdict = new_worst * LEAST_GAIN <= old_best ? VERDICT_KEPT
                   : new_best > old_best * MOST_LOSS  ? VERDICT_SLOWER
                                                      : VERDICT_NO_FASTER;
        if (round >= 2 && (*verdict == VERDICT_NO_FASTER || *speed * PLAIN_LOSS < 1))
            break;
    }
    return GPUC_OK;
}

static bool is_lost(enum verdict verdict)
{
    return verdict != VERDICT_KEPT && verdict != VERDICT_NO_FASTER;
}

/* Whether a workload's outcome says more than what the attempt holds so far. */
static bool is_decisive(const struct attempt *attempt, enum verdict verdict, double speed)
{
    if (is_lost(verdict) || !attempt->workload)
        return true;
    return verdict == attempt->verdict ? speed > attempt->speed : verdict == VERDICT_KEPT;
}

static gpuc_status judge(struct contest *contest, const struct workload *workload,
                         struct failure *err)
{
    struct trials *trials = contest->search->trials;
    struct attempt *attempt = &contest->attempt;
    enum verdict verdict;
    double speed = 0;
    contest->setting->value = attempt->to;
    TRY(trials->check(trials, contest->search->settings, workload, &verdict, err));
    if (verdict == VERDICT_KEPT)
        TRY(race(contest, workload, &verdict, &speed, err));
    if (is_decisive(attempt, verdict, speed)) {
        attempt->verdict = verdict;
        attempt->workload = workload->name;
        attempt->speed = speed;
    }
    return GPUC_OK;
}

/* Judges the setting's own workloads, or else all the others, until one rules the value out. */
static gpuc_status judge_all(struct contest *contest, bool own, struct failure *err)
{
    for (size_t i = 0; i < n_workloads && !is_lost(contest->attempt.verdict); i++)
        if (is_listed(contest->searched->workloads, workloads[i].name) == own)
            TRY(judge(contest, &workloads[i], err));
    return GPUC_OK;
}

static gpuc_status try_value(struct contest *contest, int64_t value, struct failure *err)
{
    struct attempt *attempt = &contest->attempt;
    gpuc_setting *setting = contest->setting;
    *attempt = (struct attempt){setting->name, setting->value, value, VERDICT_NO_FASTER};
    gpuc_status status = judge_all(contest, true, err);
    if (status == GPUC_OK && attempt->verdict == VERDICT_KEPT)
        status = judge_all(contest, false, err);
    if (status == GPUC_OK && !buffer_append(&contest->search->attempts, attempt, sizeof(*attempt)))
        status = FAIL_MEMORY(err);
    setting->value = status == GPUC_OK && attempt->verdict == VERDICT_KEPT ? value : attempt->from;
    return status;
}

static int64_t next_value(const gpuc_setting *setting, bool upwards)
{
    int64_t value = setting->value;
    if (value <= 1 || (!setting->powers_of_two && value <= SMALL_INTEGER))
        return upwards ? value + 1 : value - 1;
    if (setting->powers_of_two)
        return upwards ? value * 2 : value / 2;
    return upwards ? value * 3 / 2 : value * 2 / 3;
}

static gpuc_status climb(struct contest *contest, bool upwards, struct failure *err)
{
    const gpuc_setting *setting = contest->setting;
    do {
        int64_t value = next_value(setting, upwards);
        if (value < setting->lowest || value > setting->highest)
            break;
        TRY(try_value(contest, value, err));
    } while (contest->attempt.verdict == VERDICT_KEPT);
    return GPUC_OK;
}

gpuc_status search_improve(struct search *search, const struct searched_setting *searched,
                           struct failure *err)
{
    struct contest contest = {search, searched, search_setting(search, searched->name)};
    if (!contest.setting)
        return GPUC_OK;
    int64_t first = contest.setting->value;
    TRY(climb(&contest, true, err));
    return contest.setting->value == first ? climb(&contest, false, err) : GPUC_OK;
}
