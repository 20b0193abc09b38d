/* Runs one case over its sizes. The mock, unfused, is what everything else must agree with. */
#include "parity.h"

struct sweep_point {
    enum sweep sweep;
    enum level level; /* the lowest that runs it */
    struct sizes sizes;
};

/* A size of 1 drops an axis and so compiles other kernels, which the quick levels ration. */
static const struct sweep_point points[] = {
    {LENGTHS, LEVEL_OCLGRIND, {0, 0, 3}},
    {LENGTHS, LEVEL_FULL, {1, 1, 3}},
    {LENGTHS, LEVEL_FULL, {5, 3, 3}},
    {LENGTHS, LEVEL_QUICK, {257, 255, 3}},
    {LENGTHS, LEVEL_QUICK, {256, 256, 3}},
    {LENGTHS, LEVEL_OCLGRIND, {255, 257, 3}},
    {LENGTHS, LEVEL_OCLGRIND, {700, 1031, 3}},
    {LENGTHS, LEVEL_QUICK, {15013, 20011, 3}},
    {LONG_LENGTHS, LEVEL_QUICK, {2, 1, 3}},
    {LONG_LENGTHS, LEVEL_OCLGRIND, {2003, 9001, 3}},
    {LONG_LENGTHS, LEVEL_FULL, {3, 65536, 3}},
    {LONG_LENGTHS, LEVEL_QUICK, {50021, 131101, 3}},
    {LONG_LENGTHS, LEVEL_FULL, {100003, 600011, 3}},

    {MATRICES, LEVEL_OCLGRIND, {0, 5, 3}},
    {MATRICES, LEVEL_FULL, {5, 0, 3}},
    {MATRICES, LEVEL_FULL, {1, 1, 1}},
    {MATRICES, LEVEL_FULL, {1, 300, 2}},
    {MATRICES, LEVEL_FULL, {300, 1, 2}},
    {MATRICES, LEVEL_OCLGRIND, {33, 31, 3}},
    {MATRICES, LEVEL_FULL, {64, 256, 4}},
    {MATRICES, LEVEL_FULL, {131, 257, 2}},
    {MATRICES, LEVEL_QUICK, {3, 10007, 2}},
    {MATRICES, LEVEL_QUICK, {10007, 3, 2}},

    {BIG_MATRICES, LEVEL_OCLGRIND, {67, 12, 3}},
    {BIG_MATRICES, LEVEL_OCLGRIND, {3, 452, 3}},
    {BIG_MATRICES, LEVEL_FULL, {349527, 3, 3}},
    {BIG_MATRICES, LEVEL_FULL, {65537, 16, 3}},
    {BIG_MATRICES, LEVEL_FULL, {2999, 368, 3}},
    {BIG_MATRICES, LEVEL_FULL, {1049, 1001, 3}},
    {BIG_MATRICES, LEVEL_FULL, {53, 20000, 3}},

    {ONE_SIZE, LEVEL_OCLGRIND, {1, 1, 1}},

    {SORT_LENGTHS, LEVEL_OCLGRIND, {2, 0, 3}},
    {SORT_LENGTHS, LEVEL_FULL, {2, 1, 3}},
    {SORT_LENGTHS, LEVEL_QUICK, {2, 2, 3}},
    {SORT_LENGTHS, LEVEL_OCLGRIND, {2, 255, 3}},
    {SORT_LENGTHS, LEVEL_QUICK, {2, 256, 3}},
    {SORT_LENGTHS, LEVEL_QUICK, {2, 257, 3}},
    {SORT_LENGTHS, LEVEL_OCLGRIND, {2, 513, 3}},
    {SORT_LENGTHS, LEVEL_FULL, {2, 1023, 3}},
    {SORT_LENGTHS, LEVEL_QUICK, {2, 1024, 3}},
    {SORT_LENGTHS, LEVEL_OCLGRIND, {2, 1025, 3}},
    {SORT_LENGTHS, LEVEL_FULL, {2, 8192, 3}},
    {SORT_LENGTHS, LEVEL_QUICK, {2, 8193, 3}},
    {SORT_LENGTHS, LEVEL_FULL, {2, 32768, 3}},
    {SORT_LENGTHS, LEVEL_QUICK, {2, 32769, 3}},
    {SORT_LENGTHS, LEVEL_FULL, {2, 38400, 3}},
    {SORT_LENGTHS, LEVEL_FULL, {2, 38401, 3}},
    {SORT_LENGTHS, LEVEL_FULL, {2, 65535, 3}},
    {SORT_LENGTHS, LEVEL_QUICK, {2, 65536, 3}},
    {SORT_LENGTHS, LEVEL_QUICK, {2, 65537, 3}},
    {SORT_LENGTHS, LEVEL_FULL, {2, 1100009, 3}},

    {SORT_MATRICES, LEVEL_OCLGRIND, {0, 5, 3}},
    {SORT_MATRICES, LEVEL_FULL, {5, 0, 3}},
    {SORT_MATRICES, LEVEL_FULL, {300, 1, 3}},
    {SORT_MATRICES, LEVEL_OCLGRIND, {211, 5, 3}},
    {SORT_MATRICES, LEVEL_OCLGRIND, {2, 600, 3}},
    {SORT_MATRICES, LEVEL_QUICK, {3, 2049, 3}},
    {SORT_MATRICES, LEVEL_FULL, {33, 2048, 3}},
    {SORT_MATRICES, LEVEL_FULL, {17, 4096, 3}},
    {SORT_MATRICES, LEVEL_QUICK, {17, 4097, 3}},
    {SORT_MATRICES, LEVEL_FULL, {2, 70001, 3}},

    {PRODUCTS, LEVEL_OCLGRIND, {3, 3, 0}},
    {PRODUCTS, LEVEL_QUICK, {0, 3, 2}},
    {PRODUCTS, LEVEL_FULL, {1, 1, 1}},
    {PRODUCTS, LEVEL_FULL, {1, 300, 257}},
    {PRODUCTS, LEVEL_FULL, {300, 1, 255}},
    {PRODUCTS, LEVEL_FULL, {70, 50, 1}},
    {PRODUCTS, LEVEL_FULL, {5, 7, 4099}},
    {PRODUCTS, LEVEL_OCLGRIND, {33, 31, 17}},
    {PRODUCTS, LEVEL_FULL, {128, 256, 64}},
    {PRODUCTS, LEVEL_FULL, {136, 264, 328}},
    {PRODUCTS, LEVEL_QUICK, {129, 131, 67}},

    {SEARCHES, LEVEL_QUICK, {33, 32004, 16}},
    {SEARCHES, LEVEL_FULL, {130, 9001, 72}},
    {ONCE, LEVEL_OCLGRIND, {2, 2, 2}},

    {IMAGES, LEVEL_FULL, {7, 7, 1}},
    {IMAGES, LEVEL_OCLGRIND, {19, 23, 3}},
    {IMAGES, LEVEL_QUICK, {65, 127, 3}},
    {IMAGES, LEVEL_FULL, {32, 256, 4}},
};

static bool takes_point(const struct parity_case *row, const struct sweep_point *point)
{
    bool in_sweep =
        point->sweep == row->sweep || (point->sweep == LENGTHS && row->sweep == LONG_LENGTHS);
    bool empty = !point->sizes.m || !point->sizes.n || !point->sizes.k;
    return in_sweep && point->level <= settings.level && !(empty && row->nonempty);
}

static void check_message(const struct trial *trial, const struct answer *got,
                          const struct answer *on_mock)
{
    if (got->err.status && strcmp(got->err.message, on_mock->err.message) != 0)
        ck_abort_msg("%s: %s says\n%.900s\nbut the mock says\n%.900s", trial_label(trial),
                     got->source, got->err.message, on_mock->err.message);
}

static void check_fused(const struct trial *trial, const struct answer *got,
                        const struct answer *on_mock)
{
    const struct parity_case *row = trial->row;
    check_message(trial, got, on_mock);
    /* An axis of 0 or 1 turns reductions into maps and slices into scalars, which fuse differently.
     */
    if (MIN(trial->sizes.m, MIN(trial->sizes.n, trial->sizes.k)) <= 1)
        return;
    if (settings.tiers == TIERS_GENERAL)
        return;
    if (got->steps > row->steps || got->launches > row->steps + row->extra_launches)
        ck_abort_msg("%s: %s took %d steps and %d launches, but at most %d and %d should do",
                     trial_label(trial), got->source, got->steps, got->launches, row->steps,
                     row->steps + row->extra_launches);
}

static void check_general(const struct trial *trial, struct target target,
                          const struct answer *fused, const struct answer *expected)
{
    struct answer got = answer_fused((struct target){target.general, target.device}, trial);
    got.source = test_format("%s, in the general tier,", target.device);
    answers_compare(trial, &got, expected);
    check_message(trial, &got, fused);
    struct parity_case exact_row = *trial->row;
    struct trial exact = *trial;
    exact_row.epsilons = exact_row.slack = 0;
    exact.row = &exact_row;
    if (!trial->row->is_racy)
        answers_compare(&exact, &got, fused);
    answer_free(&got);
}

/* Unfused statements compile a kernel each, so a device runs them at few sizes. */
static bool runs_unfused(const struct trial *trial, const struct sweep_point *point)
{
    return settings.level == LEVEL_FULL && point->level == LEVEL_OCLGRIND &&
           (trial->type == GPUC_F32 || trial->type == GPUC_I32);
}

/* Gives whether the case failed, as it then did everywhere. */
static bool trial_check(const struct trial *trial, bool unfused_too, struct target reference,
                        const struct target *targets, size_t n_targets)
{
    struct answer expected = answer_unfused(reference, trial);
    struct answer on_mock = answer_fused(reference, trial);
    bool failed = expected.err.status != GPUC_OK;
    if (failed && !trial->row->fails)
        ck_abort_msg("%s: %s failed: %.1500s", trial_label(trial), expected.source,
                     expected.err.message);
    answers_compare(trial, &on_mock, &expected);
    for (size_t i = 0; i < n_targets; i++) {
        struct answer got = answer_fused(targets[i], trial);
        answers_compare(trial, &got, &expected);
        check_fused(trial, &got, &on_mock);
        if (targets[i].general)
            check_general(trial, targets[i], &got, &expected);
        answer_free(&got);
        if (unfused_too) {
            got = answer_unfused(targets[i], trial);
            answers_compare(trial, &got, &expected);
            answer_free(&got);
        }
    }
    answer_free(&on_mock);
    answer_free(&expected);
    return failed;
}

/* A replay takes several runs, so it is tried at small sizes, and not under Oclgrind. */
static void replay_check(const struct trial *trial, struct target reference, struct target target)
{
    struct answer expected = answer_fused(reference, trial);
    struct answer got = answer_replayed(target, trial);
    answers_compare(trial, &got, &expected);
    answer_free(&got);
    answer_free(&expected);
}

void case_check(const struct parity_case *row, gpuc_type type, struct target reference,
                const struct target *targets, size_t n_targets)
{
    const char *text = text_replace(row->text, "$T", gpuc_type_name(type));
    bool failed = false;
    for (const struct sweep_point *point = points; point < points + ARRAY_LEN(points); point++) {
        if (!takes_point(row, point))
            continue;
        struct trial trial = {row, type, point->sizes, text};
        uint64_t state = settings.seed << 16 | (uint64_t)(point - points) << 8 | type;
        for (const struct input *input = row->inputs; trial.n_inputs < MAX_INPUTS && input->name;
             input++)
            trial.inputs[trial.n_inputs++] = input_new(input, type, point->sizes, &state);
        failed |= trial_check(&trial, runs_unfused(&trial, point), reference, targets, n_targets);
        if (point->level == LEVEL_OCLGRIND && settings.level != LEVEL_OCLGRIND)
            replay_check(&trial, reference, n_targets ? targets[0] : reference);
        for (int i = 0; i < trial.n_inputs; i++)
            input_free(&trial.inputs[i]);
    }
    ck_assert_msg(failed == row->fails, "%s of %s never failed", row->name, gpuc_type_name(type));
}
