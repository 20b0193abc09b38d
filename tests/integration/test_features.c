/* Devices without f64, 64-bit atomics and large work-groups give the answers of a full device, or
 * refuse with a way out. The mock shows what is planned and refused, and a CPU runs the kernels. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "answers.h"

#define LESSER(device) ARGS("--device", device, "--hide-features", "f64,int64-atomics,large-groups")

enum {
    N_PAIRS = 6000
};

/* Keys that are too far apart to be their own codes, and values whose f64 sums are exact. */
#define ROWS                                                           \
    "let n = arange(5000); let k = cast(n * n % 41 * 50000003, i32)\n" \
    "let v = cast(n % 97 - 30, f32) / 8; let i = cast(n * 400000 - 9999, i32)\n"

/* Work that takes f64 or 64-bit atomics on a full device, though its results need neither. */
static const char *const pipelines[] = {
    "let t = array([\"b\", \"a\", null, \"b\"]); t[[3, 1, 2]]; t == \"b\"; cast([1.0, 2.0], u8)",
    "linspace(0.1, 7, 23); arange(0.1, 2.0, 0.3); array([0.1, 1e300, 1e-42]) > 0.05",
    "let x = rand([5, 12], seed=1); median(x); quantile(x, [0.1, 0.77], axis=1)",
    "let p = cast(rand([9, 7, 3], seed=2) * 255, u8, safe=false); resize(p, 4, 7)\n"
    "grayscale(cast(p, u16) * 250)",
    "convolve2d(reshape(arange(56.0), [7, 8]), ones([6, 6], dtype=f64), mode=\"same\")",
    ROWS "group_by(k, s=sum(v), m=mean(v), c=count(v), lo=min(v), total=sum(i), "
         "hi=max(n * i), last=min(cast(v, f64)))",
    ROWS "let j = join(table(k=k[:30], v=v[:30]), table(k=k[20:60], i=i[20:60]), on=\"k\"); j",
    ROWS "scatter_add(ones([7]), n % 5, v); scatter_add(zeros([3], i64), n % 3, n * i)",
    "let d = array([2.5, -0.0, nan, -7.25, 1e300, 0.0]); sort(d); d[d < 3]; argmin(d); "
    "argmax(d[3:])\n"
    "min(d[3:]); sum(d[:2]); cumsum(d[3:]); mean(arange(1001))",
};

#define N_PIPELINES (sizeof pipelines / sizeof *pipelines)

static const char *answer_on(const char *const *flags, void (*prepare)(void), const char *text)
{
    session_start(flags);
    if (prepare)
        prepare();
    const char *answer = eval(text);
    session_stop();
    return answer;
}

static void assert_same_on(const char *const *flags, void (*prepare)(void), const char *text)
{
    const char *expected = answer_on(ARGS("--device", "mock"), prepare, text);
    const char *got = answer_on(flags, prepare, text);
    size_t at = 0;
    while (got[at] && got[at] == expected[at])
        at++;
    size_t from = at > 40 ? at - 40 : 0;
    ck_assert_msg(got[at] == expected[at], "%s\nat character %zu gave %.100s\nnot %.100s", text, at,
                  got + from, expected + from);
}

START_TEST(plans_give_a_full_devices_answers)
{
    assert_same_on(LESSER("mock"), NULL, pipelines[_i]);
}

START_TEST(grouped_floats_keep_their_range_and_digits)
{
    session_start(LESSER("mock"));
    eval("k = [0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4]\n"
         "d = [1e15, 0.125, -1e15, 5e-324, 5e-324, inf, 1, inf, -inf, -1e308, -1e308]");
    assert_eval("group_by(k, s=sum(d)).s", eval("[0.125, 1e-323, inf, nan, -inf]"));
    assert_eval("group_by([0, 0, 1, 1, 2, 2], m=max([-0.0, 0.0, nan, 1, -3, -2])).m",
                "[0, nan, -2]");
    assert_eval("group_by([0, 0, 1, 1], m=min([-0.0, 0.0, 1, nan])).m", "[-0, nan]");
    assert_eval("group_by([0, 0, 1], m=min([1 << 40, (1 << 40) - 1, -5])).m",
                "[1099511627775, -5]");
    assert_eval("group_by([0, 0], m=mean(array([3e38, 3e38], f32))).m == 3e38", "[true]");
    assert_eval("group_by([0, 0, 1], p=prod(array([2, 4, 5], f32))).p", "[8, 5]");
    assert_eval("bincount([0, 2, 2], weights=[0.5, 1, 2])", "[0.5, 0, 3]");
    assert_eval("let w = ones([3]); grad(sum(scatter_add(w, [0, 0], w[1:]) * w), w)", "[4, 3, 3]");
    assert_eval("let w = ones([2]); let x = zeros([3]); x[[1, 1]] = w; grad(sum(x), w)", "[0, 1]");
    session_stop();
}

START_TEST(other_work_is_refused_with_a_way_out)
{
    session_start(LESSER("mock"));
    eval("x = array([0.0, 0.0]); k = [1, 1]; corners = zeros([3, 4])");
    assert_refusals(
        {"exp(x)", GPUC_E_UNSUPPORTED,
         "mock0 lacks f64, which exp in f64 needs; work in f32, with cast(x, f32, safe=false), or "
         "start gpucd on a device that has this"},
        {"reshape(x, [2, 1]) @ reshape(x, [1, 2])", GPUC_E_UNSUPPORTED, "a matrix product in f64"},
        {"randn([2], dtype=f64)", GPUC_E_UNSUPPORTED, "give it dtype=f32"},
        {"group_by(k, p=prod(k))", GPUC_E_UNSUPPORTED, "mock0 lacks 64-bit atomics"},
        {"rasterize(corners, [[0, 1, 2]], 4, 4)", GPUC_E_UNSUPPORTED, "drawing triangles"});
    assert_eval("exp(cast(x, f32, safe=false))", "[1, 1]");
    assert_eval("group_by(k, p=prod(cast(k, f32, safe=false))).p", "[1]");
    assert_type("randn([2], dtype=f32)", "f32[2]");
    session_stop();
}

#ifdef WITH_OPENCL
START_TEST(kernels_give_a_full_devices_answers)
{
    assert_same_on(LESSER("cpu"), NULL, pipelines[_i]);
}

/* The same on a GPU's work-groups, where items really contend. PoCL is slow to compile these. */
static const char contended[] =
    ROWS "group_by(n % 41, total=sum(i)); scatter_add(zeros([3], i64), n % 3, n * i)";

START_TEST(contended_updates_lose_nothing)
{
    setenv("GPUC_TUNING", "gpu", 1);
    assert_same_on(LESSER("cpu"), NULL, contended);
    unsetenv("GPUC_TUNING");
}

/* As on Intel's Arc, whose atomics then add f64 in integers, and on rusticl. */
START_TEST(one_feature_alone_can_be_hidden)
{
    static const char *const cases[][2] = {
        {"f64", ROWS "group_by(n % 5, s=sum(v)); scatter_add(ones([7]), n % 5, v)"},
        {"int64-atomics", ROWS "scatter_add(zeros([3], i64), n % 3, n * i)"}};
    assert_same_on(ARGS("--device", "cpu", "--hide-features", cases[_i][0]), NULL, cases[_i][1]);
}

static uint64_t next_bits(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state ^ *state >> 29) * 0xbf58476d1ce4e5b9U;
}

/* Few digits make ties, and exponents near those of f32's and the integers' limits test casts. */
static double awkward_number(uint64_t *state)
{
    static const int exponents[] = {-1074, -1022, -537, -149, -126, -24, 0,   0,
                                    15,    31,    52,   63,   127,  512, 1023};
    double digits = (double)(next_bits(state) >> (11 + next_bits(state) % 53) | 1);
    int exponent = exponents[(next_bits(state) >> 32) % (sizeof exponents / sizeof *exponents)];
    exponent += (int)(next_bits(state) >> 61) - 4 - ilogb(digits);
    return ldexp(next_bits(state) >> 63 ? digits : -digits, exponent);
}

static void put_pairs(void)
{
    static const double edges[] = {0.0,    -0.0,      1,         -1,
                                   0.5,    -2.5,      INFINITY,  -INFINITY,
                                   NAN,    0x1p-1074, 0x1p-1022, 0x1.fffffffffffffp1023,
                                   0x1p63, -0x1p63,   0x1p64};
    static double a[N_PAIRS], b[N_PAIRS];
    const size_t n_edges = sizeof edges / sizeof *edges;
    uint64_t state = 1;
    for (size_t i = 0; i < N_PAIRS; i++) {
        bool is_edge = i < n_edges * n_edges;
        a[i] = is_edge ? edges[i / n_edges] : awkward_number(&state);
        b[i] = is_edge ? edges[i % n_edges] : i % 7 ? awkward_number(&state) : nextafter(a[i], 0);
    }
    put_vector("a", GPUC_F64, a, N_PAIRS);
    put_vector("b", GPUC_F64, b, N_PAIRS);
}

START_TEST(f64_in_integers_is_exact)
{
    assert_same_on(
        LESSER("cpu"), put_pairs,
        "a + b; a - b; a * b; a / b; sqrt(a); -a; abs(a); sign(a); floor(a); ceil(a)\n"
        "trunc(a); round(a); minimum(a, b); maximum(a, b); a < b; a <= b; a == b; a != b\n"
        "cast(a, f32); cast(a, f16); cast(a, bf16); cast(cast(a, f32), f64)\n"
        "let l, u = cast(a, i64, safe=false), cast(a, u64, safe=false); l; u\n"
        "cast(a, i16, safe=false); cast(a, u32, safe=false); cast(a, bool, safe=false)\n"
        "cast(l ^ (l >> 55), f64, safe=false); cast(hash(u), f64, safe=false)");
}

START_TEST(a_failed_check_names_its_first_position)
{
    session_start(LESSER("cpu"));
    eval("x = arange(100000)");
    assert_fails("take(x[:70000], x)", GPUC_E_RANGE, "at position 70000");
    assert_eval("take(x[:70000], x[:3])", "[0, 1, 2]");
    assert_fails("cast(x, u16) + cast(x, u8)", GPUC_E_VALUE,
                 "u16 would change the value at position 65536");
    session_stop();
}

START_TEST(the_general_tier_does_without_them_too)
{
    static const char text[] =
        ROWS "let d = cast(v, f64); cast(sqrt(abs(d)) * d / 3 + 1, f16)[:99]; floor(d)[d < -3]\n"
             "group_by(k, total=sum(i), lo=min(d)); scatter_add(zeros([3], i64), n % 3, n * i)";
    const char *const *flags = ARGS("--device", "cpu", "--compile", "general", "--hide-features",
                                    "f64,int64-atomics,large-groups");
    assert_same_on(flags, NULL, text);
    session_start(flags);
    assert_fails("take(arange(70000), arange(100000))", GPUC_E_RANGE, "at position 70000");
    session_stop();
}

static gpuc_status register_kernel(const char *body)
{
    const char *source = test_format("kernel void poke(global uint *x)\n{ %s; }", body);
    return gpuc_kernel_register(session.conn, source, NULL, NULL, NULL, &session.err);
}

START_TEST(a_kernel_cannot_use_a_hidden_feature)
{
    session_start(LESSER("cpu"));
    ck_assert_int_eq(register_kernel("double half_of = x[0] / 2; x[1] = half_of"), GPUC_E_COMPILE);
    assert_contains(session.err.message, "f64_is_hidden");
    assert_contains(session.err.message, "source:2");
    ck_assert_int_eq(register_kernel("atom_add((global ulong *)x, 1UL)"), GPUC_E_COMPILE);
    assert_ok(register_kernel("atom_add(x, 2U)"));
    assert_eval("poke(zeros([512], u32), group=256)[0]", "1024");
    assert_fails("poke(zeros([512], u32), group=512)", GPUC_E_LIMIT, "256");
    session_stop();
}
#endif

Suite *test_suite(void)
{
    Suite *suite = suite_create("features");
    TCase *plans = tcase_create("plans");
    tcase_set_timeout(plans, 30);
    tcase_add_loop_test(plans, plans_give_a_full_devices_answers, 0, N_PIPELINES);
    tcase_add_test(plans, grouped_floats_keep_their_range_and_digits);
    tcase_add_test(plans, other_work_is_refused_with_a_way_out);
    suite_add_tcase(suite, plans);
#ifdef WITH_OPENCL
    TCase *kernels = tcase_create("kernels");
    tcase_set_timeout(kernels, 180);
    tcase_add_test(kernels, f64_in_integers_is_exact);
    tcase_add_test(kernels, a_failed_check_names_its_first_position);
    tcase_add_loop_test(kernels, kernels_give_a_full_devices_answers, 0, N_PIPELINES);
    tcase_add_test(kernels, a_kernel_cannot_use_a_hidden_feature);
    tcase_add_loop_test(kernels, one_feature_alone_can_be_hidden, 0, 2);
    tcase_add_test(kernels, contended_updates_lose_nothing);
    suite_add_tcase(suite, kernels);
    TCase *general = tcase_create("general");
    tcase_set_timeout(general, 180);
    tcase_add_test(general, the_general_tier_does_without_them_too);
    suite_add_tcase(suite, general);
#endif
    return suite;
}
