/* Reductions and scans give the same bits in both tiers, by every method of the fused one. The
 * terms cancel, so a sum in another order has other bits. */
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "parity.h"

enum {
    MOST_SIZE_LOG2 = 13,
    /* Below the small GPU's `fitted_points`, and the grid for which PoCL compiles a kernel again.
     */
    QUICK_POINTS = 12000,
    QUICK_SIZES = 24,
    FULL_POINTS = 1 << 18,
    FULL_SIZES = 8,
};

enum geometry {
    OWN, /* the device's, and the only one that a GPU runs */
    SMALL_CPU,
    SMALL_GPU,
    SOFTFLOATS,
    N_GEOMETRIES,
};

/* Small parts and tiles let short rows reach every method. */
static const struct {
    const char *tuning, *hidden;
    enum level level;
} geometries[N_GEOMETRIES] = {
    [OWN] = {"fitted_points=16384", "none", LEVEL_FULL},
    [SMALL_CPU] = {"cpu,part_batches=2,group_points=256", "none", LEVEL_QUICK},
    [SMALL_GPU] = {"simulator,fitted_points=16384", "none", LEVEL_QUICK},
    [SOFTFLOATS] = {"cpu,part_batches=2", "f64,int64-atomics", LEVEL_FULL},
};

const size_t n_row_geometries = N_GEOMETRIES;

#define TERMS              \
    {                      \
        "a", "m n", SMOOTH \
    }
#define NULLABLE_TERMS                    \
    {                                     \
        "a", "m n", SMOOTH, .nulls = true \
    }

static const struct parity_case along = {"along", "sum(a, axis=1)", {NULLABLE_TERMS}, WIDE_FLOATS};
static const struct parity_case across = {"across", "sum(a, axis=0)", {TERMS}, WIDE_FLOATS};
static const struct parity_case ragged = {
    "ragged", "sum(a[:, :-1], axis=1); sum(a[:, :-1], axis=0)", {TERMS}, ONLY(GPUC_F32)};
static const struct parity_case lines = {
    "lines", "sum(a[:, :-1] * a[:, :-1] * a[:, :-1])", {TERMS}, ONLY(GPUC_F32)};
static const struct parity_case shifted = {
    "shifted", "sum(reshape(a, [-1])[k:])", {TERMS}, ONLY(GPUC_F64)};
static const struct parity_case pooled = {
    "pooled",
    "sum(cast(a, f32) * w, axis=1); sum(cast(a, f32), axis=[0, 2])",
    {{"a", "k m n", SMOOTH}, {"w", "k m 1", SMOOTH, GPUC_F32}},
    ONLY(GPUC_F16)};
static const struct parity_case narrow = {
    "narrow", "sum(cast(a, f32) / 7, axis=1)", {{"a", "m n"}}, ONLY(GPUC_I8)};
static const struct parity_case products = {
    "products", "prod(a / 256 + 1, axis=1); prod(a / 256 + 1, axis=0)", {TERMS}, WIDE_FLOATS};
static const struct parity_case chain = {
    "chain", "layer_norm(a, g, g)", {TERMS, {"g", "n", SMOOTH}}, ONLY(GPUC_F16) | ONLY(GPUC_F32)};
static const struct parity_case softmax = {
    "softmax", "softmax(a); softmax(a, axis=0)", {TERMS}, ONLY(GPUC_F32)};
static const struct parity_case scan_along = {
    "scan_along", "cumsum(a, axis=1)", {TERMS}, WIDE_FLOATS};
static const struct parity_case scan_across = {
    "scan_across", "cumsum(a, axis=0) + a", {TERMS}, ONLY(GPUC_F32)};
static const struct parity_case scan_views = {
    "scan_views",
    "cumsum(reshape(a, [-1])[k:]); cumsum(a[:, :-1], axis=1); cumsum(reshape(a[:, 1:], [-1]))",
    {TERMS},
    ONLY(GPUC_F32)};
static const struct parity_case extremes = {
    "extremes",
    "min(a, axis=1); max(a, axis=1); argmin(a, axis=1); argmax(a, axis=1)",
    {{"a", "m n", .nulls = true}},
    ONLY(GPUC_BOOL) | ONLY(GPUC_I8) | ONLY(GPUC_U64) | ONLY(GPUC_F16) | ONLY(GPUC_F64)};
static const struct parity_case integers = {
    "integers",
    "sum(a, axis=0); prod(a | 1, axis=0); cumsum(a, axis=1)",
    {{"a", "m n"}},
    ONLY(GPUC_I16) | ONLY(GPUC_U32)};

static const struct parity_case *const all_cases[] = {
    &along, &across,  &ragged,     &lines,       &shifted,    &pooled,   &narrow,   &products,
    &chain, &softmax, &scan_along, &scan_across, &scan_views, &extremes, &integers,
};

/* The quick level's, which are few as each compiles a fused program. One whose program is not
 * fitted to its sizes runs at seeded sizes too. */
static const struct quick_trial {
    enum geometry geometry;
    const struct parity_case *row;
    gpuc_type type;
    struct sizes sizes;
    const char *method;
    bool any_size;
} quick_trials[] = {
    {SMALL_CPU, &along, GPUC_F64, {3, 5003}, "parts", true},
    {SMALL_CPU, &across, GPUC_F32, {1500, 37}, "across", true},
    {SMALL_CPU, &lines, GPUC_F32, {40, 75}, "along", true},
    {SMALL_CPU, &scan_along, GPUC_F64, {3, 5003}, "parts", true},
    {SMALL_CPU, &scan_across, GPUC_F32, {1500, 37}, "across", true},
    {SMALL_GPU, &along, GPUC_F32, {2, 6000}, "parts", true},
    {SMALL_GPU, &along, GPUC_F32, {5, 9000}, "parts, specialized"},
    {SMALL_GPU, &chain, GPUC_F32, {40, 1400}, "rows in registers, 4 wide, 128 lanes"},
    {SMALL_GPU, &scan_along, GPUC_F32, {1, 300000}, "one pass"},
};

static struct test_daemon daemons[2];
static struct target fused, general;

static struct target start_tier(struct test_daemon *daemon, enum geometry geometry,
                                const char *mode)
{
    daemon_start(daemon, ARGS("--device", settings.device_kind, "--compile", mode,
                              "--hide-features", geometries[geometry].hidden));
    gpuc_connect_options options = {sizeof(options), .socket_path = daemon->socket_path};
    struct target target = {.device = test_format("%s0", settings.device_kind)};
    assert_ok(gpuc_connect(&options, &target.conn, &session.err));
    return target;
}

static void compare_tiers(const struct parity_case *row, gpuc_type type, struct sizes sizes,
                          const char *method, uint64_t *state)
{
    struct trial trial = {row, type, sizes, row->text};
    for (const struct input *input = row->inputs; input->name; input++)
        trial.inputs[trial.n_inputs++] = input_new(input, type, sizes, state);
    struct answer expected = answer_fused(fused, &trial), got = answer_fused(general, &trial);
    ck_assert_msg(!expected.err.status, "%s: %s", trial_label(&trial), expected.err.message);
    assert_contains(expected.descriptions, method);
    answers_compare(&trial, &got, &expected);
    answer_free(&expected);
    answer_free(&got);
    for (int i = 0; i < trial.n_inputs; i++)
        input_free(&trial.inputs[i]);
}

/* From 3 up, with each power of two as likely as the next. Half are whole vectors, or one more. */
static int64_t random_size(int64_t most, uint64_t *state)
{
    int64_t limit = 4 << random_below(state, MOST_SIZE_LOG2);
    int64_t size = random_below(state, MIN(limit, most)) + 3;
    return random_below(state, 2) ? size : (size + 3) / 4 * 4 + random_below(state, 2);
}

static void compare_at_random_sizes(const struct parity_case *row, gpuc_type type, int count,
                                    int64_t most_points, uint64_t *state)
{
    for (int i = 0; i < count; i++) {
        int64_t n = random_size(most_points / 8, state), m = random_size(most_points / n, state);
        int64_t k = 2 + random_below(state, 3);
        compare_tiers(row, type, i % 2 ? (struct sizes){m, n, k} : (struct sizes){n, m, k}, "",
                      state);
    }
}

static void assert_only_general_programs(const char *folder)
{
    glob_t found;
    ck_assert_int_eq(glob(test_format("%s/{reduce,scan}-*", folder), GLOB_BRACE, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        assert_contains(file_read(found.gl_pathv[i], NULL), "// begin general/rows.cl");
    globfree(&found);
}

bool row_geometry_is_wanted(size_t geometry)
{
    bool suits = strcmp(settings.device_kind, "cpu") == 0 ||
                 (strcmp(settings.device_kind, "gpu") == 0 && geometry == OWN);
    return suits && geometries[geometry].level <= settings.level;
}

void row_orders_check(size_t geometry)
{
    setenv("GPUC_TUNING", geometries[geometry].tuning, 1);
    fused = start_tier(&daemons[0], geometry, "wait");
    const char *dump = temp_path("programs");
    ck_assert_int_eq(mkdir(dump, 0700), 0);
    setenv("GPUC_DUMP_KERNELS", dump, 1);
    general = start_tier(&daemons[1], geometry, "general");
    uint64_t state = settings.seed << 8 | geometry;
    for (const struct quick_trial *each = quick_trials;
         each < quick_trials + ARRAY_LEN(quick_trials); each++) {
        if (each->geometry != geometry)
            continue;
        compare_tiers(each->row, each->type, each->sizes, each->method, &state);
        compare_at_random_sizes(each->row, each->type, each->any_size ? QUICK_SIZES : 0,
                                QUICK_POINTS, &state);
    }
    for (size_t i = 0; i < ARRAY_LEN(all_cases) && settings.level == LEVEL_FULL; i++)
        for (gpuc_type type = GPUC_BOOL; all_cases[i]->types >> type; type++)
            if (all_cases[i]->types & ONLY(type))
                compare_at_random_sizes(all_cases[i], type, FULL_SIZES, FULL_POINTS, &state);
    gpuc_disconnect(fused.conn);
    gpuc_disconnect(general.conn);
    daemon_stop(&daemons[0]);
    daemon_stop(&daemons[1]);
    assert_only_general_programs(dump);
}
