/* What the general tier promises beyond its answers: that `gpucli warm` builds all of its programs,
 * and that a step which it has no memory for runs fused. */
#include <stdlib.h>

#include "parity.h"

enum {
    N_RANDOM_PIPELINES = 60,
    FIRST_RANDOM_PIPELINE = 1000, /* past those that are compared with the mock */
    N_TPCH_QUERIES = 22,
};

/* Whether compiled or read from the cache. */
static uint64_t programs_loaded(void)
{
    return counter("kernel_compiles") + counter("kernel_cache_hits");
}

static void start_general(const char *memory_limit)
{
    session_start(ARGS("--device", settings.device_kind, "--compile", "general", "--memory-limit",
                       memory_limit));
}

static void run_case(const struct parity_case *row, gpuc_type type, struct sizes sizes,
                     uint64_t *state, struct target target)
{
    struct trial trial = {row, type, sizes, text_replace(row->text, "$T", gpuc_type_name(type))};
    for (; trial.n_inputs < MAX_INPUTS && row->inputs[trial.n_inputs].name; trial.n_inputs++)
        trial.inputs[trial.n_inputs] = input_new(&row->inputs[trial.n_inputs], type, sizes, state);
    uint64_t before = programs_loaded();
    struct answer answer = answer_fused(target, &trial);
    ck_assert_msg(!answer.err.status || row->fails, "%s: %.1500s", trial_label(&trial),
                  answer.err.message);
    ck_assert_msg(programs_loaded() == before, "%s needed a new program: %.2000s",
                  trial_label(&trial), row->text);
    answer_free(&answer);
    for (int i = 0; i < trial.n_inputs; i++)
        input_free(&trial.inputs[i]);
}

static void run_random_pipeline(int number, struct target target)
{
    struct parity_case row = random_case(number);
    uint64_t state = settings.seed << 32 | (uint64_t)number;
    struct sizes sizes = {3 + random_below(&state, 40), 3 + random_below(&state, 300), 3};
    run_case(&row, row.inputs[0].type, sizes, &state, target);
}

/* Every case of the families that work on tables, in each of its types. */
static void run_table_cases(struct target target)
{
    static const struct family *const families[] = {
        &order_family,  &relational_family, &dictionary_family,
        &window_family, &text_family,       &decimals_family,
    };
    uint64_t state = settings.seed;
    for (size_t i = 0; i < ARRAY_LEN(families); i++)
        for (const struct parity_case *row = families[i]->cases;
             row < families[i]->cases + families[i]->n_cases; row++)
            for (gpuc_type type = GPUC_BOOL; row->types >> type; type++)
                if (row->types & ONLY(type))
                    run_case(row, type, (struct sizes){33, 1031, 3}, &state, target);
}

static void run_tpch(const char *folder)
{
    uint64_t before = programs_loaded();
    assert_ok(eval_status(file_read(source_path("tests/parity/tpch-tables.gpc"), NULL)));
    for (int query = 1; query <= N_TPCH_QUERIES; query++) {
        assert_ok(eval_status(file_read(test_format("%s/q%02d.gpc", folder, query), NULL)));
        ck_assert_msg(programs_loaded() == before, "TPC-H %d needed a new program", query);
    }
}

void closed_set_check(void)
{
    start_general("1G");
    struct outcome warm = program_run(ARGS(gpucli_path, "warm"), NULL);
    ck_assert_msg(warm.status == 0, "gpucli warm gave %d: %.2000s", warm.status, warm.err);
    ck_assert_uint_gt(programs_loaded(), 0);
    const struct target target = {session.conn, test_format("%s0", settings.device_kind)};
    for (int i = 0; i < N_RANDOM_PIPELINES; i++)
        run_random_pipeline(FIRST_RANDOM_PIPELINE + i, target);
    run_table_cases(target);
    const char *tpch = data_path("../jobs/tpch");
    if (tpch)
        run_tpch(tpch);
    session_stop();
}

void general_memory_check(void)
{
#define UPDATE(count) "x = scatter_add(x, arange(" #count ") % 4, arange(" #count ") % 2 + 1); x"
    start_general("16M");
    assert_eval("x = zeros([4], i64); x", "[0, 0, 0, 0]");
    assert_eval(UPDATE(400), "[100, 200, 100, 200]");
    uint64_t general = programs_loaded();
    assert_eval(UPDATE(4000), "[1100, 2200, 1100, 2200]");
    ck_assert_uint_eq(programs_loaded(), general);
    /* Its positions and values would take 64 MB as plain arrays. */
    assert_eval(UPDATE(4000000), "[1001100, 2002200, 1001100, 2002200]");
    ck_assert_uint_gt(programs_loaded(), general);
    session_stop();
}
