#include "cli/tune/search.h"

#include <math.h>

#define LEAST_GAIN 1.02
#define MOST_LOSS 1.02
#define CLEAR_LOSS 1.2 /* a slowdown this large ends the timing after two rounds */

enum {
    /* By chance, all of one value's rounds beat all of the other's once in 3432 tries. */
    ROUNDS = 7,
    /* Integers up to here move by one, and larger ones by half. */
    SMALL_INTEGER = 8,
};

struct setting_search {
    struct tune_search *search;
    const struct searched_setting *searched;
    gpuc_setting *setting;
    struct tune_attempt attempt;
};

gpuc_setting *search_setting(const struct tune_search *search, const char *name)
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

static gpuc_status time_with(struct setting_search *current, int64_t value,
                             const struct workload *workload, double *seconds, struct failure *err)
{
    struct tune_trials *trials = current->search->trials;
    current->setting->value = value;
    return trials->time(trials, current->search->settings, workload, seconds, err);
}

/* Times the two values in turn, until the verdict is clear. To be faster, the slowest round of the
 * new one must beat the fastest of the old. */
static gpuc_status compare_times(struct setting_search *current, const struct workload *workload,
                                 enum tune_verdict *verdict, double *speed, struct failure *err)
{
    double old_best = INFINITY, new_best = INFINITY, new_worst = 0;
    for (int round = 1; round <= ROUNDS; round++) {
        double old_s, new_s;
        TRY(time_with(current, current->attempt.from, workload, &old_s, err));
        TRY(time_with(current, current->attempt.to, workload, &new_s, err));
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
        if (round >= 2 && (*verdict == VERDICT_NO_FASTER || *speed * CLEAR_LOSS < 1))
            break;
    }
    return GPUC_OK;
}

static bool is_lost(enum tune_verdict verdict)
{
    return verdict != VERDICT_KEPT && verdict != VERDICT_NO_FASTER;
}

/* Whether a workload's outcome says more than what the attempt holds so far. */
static bool is_decisive(const struct tune_attempt *attempt, enum tune_verdict verdict, double speed)
{
    if (is_lost(verdict) || !attempt->workload)
        return true;
    return verdict == attempt->verdict ? speed > attempt->speed : verdict == VERDICT_KEPT;
}

static gpuc_status judge(struct setting_search *current, const struct workload *workload,
                         struct failure *err)
{
    struct tune_trials *trials = current->search->trials;
    struct tune_attempt *attempt = &current->attempt;
    enum tune_verdict verdict;
    double speed = 0;
    current->setting->value = attempt->to;
    TRY(trials->check(trials, current->search->settings, workload, &verdict, err));
    if (verdict == VERDICT_KEPT)
        TRY(compare_times(current, workload, &verdict, &speed, err));
    if (is_decisive(attempt, verdict, speed)) {
        attempt->verdict = verdict;
        attempt->workload = workload->name;
        attempt->speed = speed;
    }
    return GPUC_OK;
}

/* Judges the setting's own workloads, or else all the others, until one rules the value out. */
static gpuc_status judge_all(struct setting_search *current, bool own, struct failure *err)
{
    for (size_t i = 0; i < n_workloads && !is_lost(current->attempt.verdict); i++)
        if (is_listed(current->searched->workloads, workloads[i].name) == own)
            TRY(judge(current, &workloads[i], err));
    return GPUC_OK;
}

static gpuc_status try_value(struct setting_search *current, int64_t value, struct failure *err)
{
    struct tune_attempt *attempt = &current->attempt;
    gpuc_setting *setting = current->setting;
    *attempt = (struct tune_attempt){setting->name, setting->value, value, VERDICT_NO_FASTER};
    gpuc_status status = judge_all(current, true, err);
    if (status == GPUC_OK && attempt->verdict == VERDICT_KEPT)
        status = judge_all(current, false, err);
    if (status == GPUC_OK && !buffer_append(&current->search->attempts, attempt, sizeof(*attempt)))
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

static gpuc_status climb(struct setting_search *current, bool upwards, struct failure *err)
{
    const gpuc_setting *setting = current->setting;
    do {
        int64_t value = next_value(setting, upwards);
        if (value < setting->lowest || value > setting->highest)
            break;
        TRY(try_value(current, value, err));
    } while (current->attempt.verdict == VERDICT_KEPT);
    return GPUC_OK;
}

gpuc_status search_improve(struct tune_search *search, const struct searched_setting *searched,
                           struct failure *err)
{
    struct setting_search current = {search, searched, search_setting(search, searched->name)};
    if (!current.setting)
        return GPUC_OK;
    int64_t first = current.setting->value;
    TRY(climb(&current, true, err));
    return current.setting->value == first ? climb(&current, false, err) : GPUC_OK;
}
