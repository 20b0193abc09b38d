/* A replay gives what tracing would. Every request here goes to two daemons, of which the second
 * keeps no recordings, and they must agree on values, types and errors. */
#include <string.h>

#include "session.h"

enum {
    /* One run to be seen, one to be recorded, and as many again for a branch. */
    RUNS_TO_REPLAY = 5
};

static struct test_daemon tracer;
static gpuc_connection *tracer_conn;

/* The number that every request binds as `k`, and the list as `dims`. */
static gpuc_arg bound;
static int64_t dims[2];

static const char names[] =
    "x = reshape(arange(24, dtype=f32), [4, 6]); y = x * x; n = arange(12, dtype=i8); rate = 0.5\n"
    "t = table(key=[3, 1, 3, 2], s=[\"b\", \"a\", \"c\", \"b\"], v=[1.0, 2.0, 3.0, 4.0])\n"
    "word = \"b\"; unrelated = 1\n"
    "fn inner(a) { a + y }\n"
    "fn outer(a, scale) { inner(a) * scale }";

static const char *answer_of(gpuc_connection *conn, const char *text)
{
    gpuc_arg args[] = {bound, gpuc_arg_ints("dims", dims, 2)};
    gpuc_request request = {sizeof(request), .text = text, .args = args, .n_args = 2};
    gpuc_job *job;
    if (gpuc_run(conn, &request, &job, &session.err) != GPUC_OK)
        return test_format("error: %s", session.err.message);
    const char *all = "";
    for (size_t i = 0; i < gpuc_job_count(job); i++) {
        gpuc_value *value;
        assert_ok(gpuc_job_download(job, i, NULL, &value, &session.err));
        all = test_format("%s%s %s; ", all, type_text(value), value_text(value));
        gpuc_value_free(value);
    }
    gpuc_job_free(job);
    return all;
}

/* Gives whether it was replayed. */
static bool agree(const char *text)
{
    uint64_t before = counter("replays");
    const char *got = answer_of(session.conn, text), *expected = answer_of(tracer_conn, text);
    ck_assert_msg(strcmp(got, expected) == 0, "`%s` gave\n%.900s\nnot\n%.900s", text, got,
                  expected);
    return counter("replays") > before;
}

static void await_replay(const char *text)
{
    for (int run = 0; !agree(text); run++)
        ck_assert_msg(run < RUNS_TO_REPLAY, "`%s` is never replayed: %.900s", text,
                      answer_of(tracer_conn, text));
}

static void start_with(const char *const *flags)
{
    gpuc_connect_options options = {sizeof(options)};
    daemon_start(&tracer, ARGS("--device", "mock:2", "--recording-limit", "0", "--state-dir",
                               temp_path("tracer")));
    options.socket_path = tracer.socket_path;
    assert_ok(gpuc_connect(&options, &tracer_conn, &session.err));
    session_start(flags);
    bound = gpuc_arg_int("k", 2);
    dims[0] = 2, dims[1] = 12;
    ck_assert_str_eq(answer_of(session.conn, names), "");
    ck_assert_str_eq(answer_of(tracer_conn, names), "");
    agree("part = n[1:5]");
}

static void start(void)
{
    start_with(ARGS("--device", "mock:2"));
}

static void stop(void)
{
    gpuc_disconnect(tracer_conn);
    daemon_stop(&tracer);
    session_stop();
}

static const struct {
    const char *text, *change;
    bool replays; /* straight after the change */
} changes[] = {
    {"outer(x, 2)", "unrelated = [1, 2]", true},
    {"outer(x, 2)", "x = x + 1", true},
    {"outer(x, 2)", "y = y + 1", true},
    {"outer(x, rate)", "rate = 0.25", true},
    {"x * (1 - rate ** 2)", "rate = 0.25", true},
    {"z = outer(x, 2); z", "x = x + 1", true},
    {"x[1, 2] = 7; x", "x = x + 1", true},
    {"x[1:], transpose(x)", "x = x + 1", true},
    {"let a = x; for i in range(5) { a = a * rate + i }; a", "x = x + 1", true},
    {"grad(sum((x - y)**2), x) * rate", "x = x + 1", true},
    {"t[t.v > 2]", "t.v = t.v + 0.5 * (t.v > 2)", true},
    {"12 // (n + 1)", "n = n - 3", true},
    {"outer(x, 2)", "x = x[:1] + 0", false},
    {"outer(x, 2)", "x = cast(x, f64)", false},
    {"outer(x, 2)", "x = transpose(reshape(x, [6, 4]))", false},
    {"outer(x, 2)", "x = x[::-1]", false},
    {"outer(x, 2)", "x = y", false},
    {"outer(x, 2)", "x = where(x > 3, x, null)", false},
    {"outer(x, 2)", "x = 3", false},
    {"outer(x, 2)", "x = to(x, \"mock1\")", false},
    {"outer(x, 2)", "fn inner(a) { a - y }", false},
    {"sum(x)", "x = to(x, \"mock1\")", false},
    {"sum(x)", "fn sum(a) { a }", false},
    {"cast(x, f64)", "f64 = \"i32\"", false},
    {"n * rate", "rate = 3", false},
    {"part + 1", "part = n[5:9]", false},
    {"x[unrelated]", "unrelated = 2", false},
    {"t.s == word", "word = \"c\"", false},
    {"t.s, t.s == \"b\"", "t.s = [\"c\", \"b\", \"d\", \"c\"]", false},
    {"t", "t = table(other=t.key, s=t.s, v=t.v)", false},
    {"t[t.v > 2]", "t.v = t.v + 1", false},
    {"group_by(t.key, total=sum(t.v))", "t.key = t.key * 1000", false},
};

START_TEST(one_change_is_never_missed)
{
    await_replay(changes[_i].text);
    ck_assert_str_eq(answer_of(session.conn, changes[_i].change), "");
    answer_of(tracer_conn, changes[_i].change);
    ck_assert_int_eq(agree(changes[_i].text), changes[_i].replays);
}
END_TEST

static const struct {
    const char *text;
    bool replays; /* with k = 3 after k = 2 */
} uses[] = {
    {"x * k + k", true},
    {"outer(x, k + 1)", true},
    {"let half = k / 2; maximum(x, -half)", true},
    {"where(n < k, n, k)", true},
    {"full([2], k)", true},
    {"rand([3], seed=k)", true},
    {"x ** k", true},
    {"x[k]", false},
    {"x[:k + 1]", false},
    {"let size = k * 2; zeros([size])", false},
    {"full(k, k)", false},
    {"[k, 1]", false},
    {"n // k", false},
    {"n ** k", false},
    {"z = k; z", false},
    {"grad(sum(x * k), x)", false},
    {"let a = x; for i in range(k) { a = a + 1 }; a", false},
    {"group_by(t.key, total=sum(t.v * k))", true},
};

START_TEST(a_bound_number_replays_unless_the_host_used_it)
{
    await_replay(uses[_i].text);
    bound = gpuc_arg_int("k", 3);
    ck_assert_int_eq(agree(uses[_i].text), uses[_i].replays);
    await_replay(uses[_i].text);
    bound = gpuc_arg_int("k", 2);
    ck_assert(agree(uses[_i].text));
}
END_TEST

START_TEST(a_bound_past_the_type_clips_nothing_after_a_replay)
{
    const char *text = "max(clip(n, [1000], k))";
    await_replay(text);
    ck_assert_str_eq(answer_of(session.conn, text), "i64 2; ");
    await_replay("clip(n, 0, k)");
    bound = gpuc_arg_int("k", 3);
    ck_assert(agree("clip(n, 0, k)"));
    bound = gpuc_arg_int("k", 300);
    ck_assert_str_eq(answer_of(session.conn, text), "i64 1000; ");
}
END_TEST

static uint64_t draw(uint64_t *state, uint64_t count)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 33) % count;
}

static void bind_at_random(uint64_t *state)
{
    static const int64_t integers[] = {0, 1, 2, 3, -1, -3, 5, 127, 128, -129, 1000};
    int64_t integer = integers[draw(state, sizeof(integers) / sizeof(*integers))];
    const gpuc_arg choices[] = {
        gpuc_arg_int("k", integer),      gpuc_arg_int("k", integer),
        gpuc_arg_int("k", integer),      gpuc_arg_float("k", (double)integer / 2),
        gpuc_arg_bool("k", integer % 2), gpuc_arg_null("k"),
    };
    bound = choices[draw(state, sizeof(choices) / sizeof(*choices))];
    dims[0] = 1 + (int64_t)draw(state, 2);
    dims[1] = 24 / dims[0];
}

static const char *const others[] = {
    "n + k",
    "n < k",
    "k >= n",
    "clip(n, k, 9)",
    "clip(n, k, k)",
    "n * (k * k)",
    "n + 7 // k",
    "n % k",
    "k ** k + n",
    "fill_null(x, k)",
    "x[x[:, 0] > k]",
    "reshape(x, dims) * k",
    "-k",
    "sqrt(k) * x",
    "where(k, x, y)",
    "randint(k, 200, [2], seed=k)",
    "n = concatenate([n, n[:1]]); n",
    "to(x, \"mock1\") * k",
    "let kept = n[n > k]; for i in range(3) { kept = kept + 1 }; kept[kept > 5]",
};

#define PICK(state, table) (table)[draw(state, sizeof(table) / sizeof(*(table)))]

START_TEST(random_changes_are_never_missed)
{
    uint64_t state = (uint64_t)_i + 1, n_replays = 0;
    const char *texts[] = {PICK(&state, changes).text, PICK(&state, uses).text, others[_i]};
    for (int round = 0; round < 80; round++) {
        uint64_t choice = draw(&state, 16);
        if (choice == 0)
            agree(PICK(&state, changes).change);
        else if (choice == 1)
            agree(names);
        else if (choice < 9)
            bind_at_random(&state);
        for (int i = 0; i < 3; i++)
            n_replays += agree(texts[i]);
    }
    ck_assert_uint_gt(n_replays, 15);
}
END_TEST

START_TEST(a_replay_draws_fresh_seeds)
{
    const char *text = "rand([4], dtype=f64), rand([4], dtype=f64)", *last = "";
    for (int run = 0; run < RUNS_TO_REPLAY; run++) {
        const char *drawn = eval(text), *second = strchr(drawn, ';') + 2;
        ck_assert_str_ne(drawn, last);
        ck_assert(strncmp(drawn, second, strlen(second)) != 0);
        last = drawn;
    }
    ck_assert_uint_ge(counter("replays"), 3);
}
END_TEST

/* Drawing again after a failed guard would favour the recorded count. */
START_TEST(a_failed_guard_keeps_its_seeds)
{
    for (int run = 0; run < 60; run++)
        ck_assert_int_eq(eval_number("let r = rand([3]); len(r[r < 0.5]) - sum(r < 0.5)"), 0);
    ck_assert_uint_gt(counter("replays"), 20);
}
END_TEST

START_TEST(a_failed_guard_launches_nothing_twice)
{
    const char *text = "let a = cumsum(n)[n > k]; let b = a[a % 2 == 0]; b + 1";
    await_replay(text);
    for (int k = 0; k < 12; k++) {
        bound = gpuc_arg_int("k", k);
        uint64_t before = counter("kernel_launches");
        agree(text);
        uint64_t launches = counter("kernel_launches") - before;
        answer_of(session.conn, test_format("%s # unseen %d", text, k));
        ck_assert_uint_eq(counter("kernel_launches") - before, 2 * launches);
    }
}
END_TEST

START_TEST(each_outcome_of_a_guard_gets_a_branch)
{
    const char *text = "n[n > k] * k";
    for (int round = 0; round < 4; round++) {
        for (int k = 0; k < 3; k++) {
            bound = gpuc_arg_int("k", k);
            ck_assert(agree(text) || round < 3);
        }
    }
}
END_TEST

START_TEST(a_replayed_loop_runs_in_constant_memory)
{
    const char *text = "let a = zeros([10000]); for i in range(50) { a = a[::-1] + 1 }; sum(a)";
    await_replay(text);
    ck_assert_uint_lt(counter("bytes_peak"), 10 * 40000);
}
END_TEST

static const struct {
    const char *text;
    bool replays;
} loops[] = {
    {"let a = x; for i in range(40) { a = a * rate + y + i }; a", true},
    {"let a, b = x + 0, y + 0; for i in range(40) { a, b = b, a + b / 9 }; a, b", true},
    {"let a, b = x + 0, y + 0; for i in range(41) { a, b = b, a }; a, b", false},
    {"let a = x + 0; for i in range(40) { a[1, 2] = a[0, 1] + a[1, 2] }; a, x", true},
    {"let a, b = x, x; for i in range(40) { b = a; a[1, 2] = a[1, 2] + i }; a, b, x", true},
    {"let a, b = x, y; for i in range(40) { b = b + a + x; a = y }; a, b", true},
    {"let c = y * 2; let a = x; for i in range(40) { a = a + c @ ones([6, 6]) }; a", true},
    {"for i in range(40) { x = x - rate / (1 + i) * grad(sum((x - y)**2), x) }; x", true},
    {"let s, p = 0, 1.0; for i in range(40) { s = s + i; p = p * rate; x = x + p }; s, p, x", true},
    {"for i in range(40) { unrelated = unrelated + k; x = x + unrelated }; unrelated, x", true},
    {"let a = x; for i in range(40) { a = a + rand([6], seed=i) }; a", true},
    {"let a, c = y, 0; while sum(a) > 1 { a = a * 0.8; c = c + 1 }; a, c", true},
    {"let a = n; for i in range(60) { if sum(a) % 3 == 0 { a = a + n[::-1] } else { a = a // 2 } "
     "}; a",
     true},
    {"let a = y; for i in range(99) { a = a * 0.8; if max(a) < 1 { break }; a = a + 0.1 }; a",
     true},
    {"let a = x; for i in range(20) { for j in range(20) { a = a + i * j } }; a", true},
    {"let a = x; for i in range(12) { for j in range(300) { a = a + i - j } }; a", true},
    {"let a = n; for i in range(200) { a = a + i }; a", true},
    {"let a = n; for i in range(40) { a = 100 // (n * 0 + 30 - i) + a }; a", true},
    {"for i in range(40) { t.v = t.v + (t.s == word) }; t", true},
    {"let a = x; for i in range(40) { a = a + sum(y[y > 9]) + len(n[n > 3]) }; a", true},
    {"let a, e = x, 0; for i in range(40) { e = 2 - e; a = minimum(a ** e, 9) + 1 }; a", true},
    {"let a = zeros([40]); for i in range(40) { a[i] = i }; a", false},
    {"let a = n; for i in range(40) { a = concatenate([a, n[:1]]) }; a", false},
    {"let a = x; for i in range(20) { a = a + 1; sum(a) }", false},
    {"let a = x; for i in range(20) { a = to(to(a, \"mock1\") + 1, \"mock0\") }; a", false},
};

START_TEST(iterations_replay)
{
    agree(loops[_i].text);
    ck_assert_int_eq(counter("iterations_replayed") > 0, loops[_i].replays);
    for (int run = 0; run < 3; run++)
        agree(loops[_i].text);
}
END_TEST

START_TEST(replayed_iterations_draw_fresh_seeds)
{
    const char *text =
        "let hits, last = zeros([]), zeros([], f64)\n"
        "for i in range(40) { let r = rand(dtype=f64); hits = hits + (r == last); last = r }\n"
        "hits";
    assert_eval(text, "0");
    ck_assert_uint_gt(counter("iterations_replayed"), 30);
}
END_TEST

START_TEST(a_recording_holds_no_value)
{
    await_replay("z = outer(x, 2); t.s");
    const char *const all[] = {"x",    "y",    "z",         "part",  "n",    "t",
                               "rate", "word", "unrelated", "inner", "outer"};
    assert_ok(gpuc_name_remove(session.conn, all, sizeof(all) / sizeof(*all), &session.err));
    ck_assert_uint_eq(counter("buffers"), 0);
    ck_assert_uint_eq(counter("bytes_host"), 0);
}
END_TEST

static bool explains_a_replay(const char *text)
{
    gpuc_request request = {sizeof(request), .text = text, .flags = GPUC_EXPLAIN};
    gpuc_job *job;
    assert_ok(gpuc_run(session.conn, &request, &job, &session.err));
    bool says = strstr(gpuc_job_plan(job), "would be replayed") != NULL;
    gpuc_job_free(job);
    return says;
}

START_TEST(explain_says_whether_a_request_would_replay)
{
    for (int run = 0; run < 3; run++) {
        bool says = explains_a_replay("x + y");
        eval("x + y");
        ck_assert_int_eq(says, run == 2);
        ck_assert_uint_eq(counter("replays"), says);
    }
}
END_TEST

START_TEST(spilled_buffers_replay)
{
    start_with(ARGS("--device", "mock", "--memory-limit", "1M"));
    agree("a = arange(40000); b = a * 2");
    await_replay("sum(a + b)");
    agree("c = arange(50000); d = c + 1");
    uint64_t before = counter("unspills");
    ck_assert(agree("sum(a + b)"));
    ck_assert_uint_gt(counter("unspills"), before);
    stop();
}
END_TEST

START_TEST(recordings_stay_within_their_limit)
{
    start_with(ARGS("--device", "mock", "--recording-limit", "256K"));
    for (int i = 0; i < 100; i++) {
        await_replay(test_format("x + %d", i));
        ck_assert_uint_le(counter("bytes_recorded"), 256 << 10);
    }
    ck_assert(!agree("x + 0"));
    stop();
}
END_TEST

START_TEST(a_limit_of_zero_turns_recordings_off)
{
    session_start(ARGS("--device", "mock", "--recording-limit", "0"));
    for (int run = 0; run < RUNS_TO_REPLAY; run++)
        assert_eval("arange(2) + 1", "[1, 2]");
    ck_assert_uint_eq(counter("traces"), RUNS_TO_REPLAY);
    ck_assert_uint_eq(counter("replays") + counter("bytes_recorded"), 0);
    session_stop();
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("recordings");
    TCase *tcase = tcase_create("replays");
    tcase_add_checked_fixture(tcase, start, stop);
    tcase_add_loop_test(tcase, one_change_is_never_missed, 0, sizeof(changes) / sizeof(*changes));
    tcase_add_loop_test(tcase, a_bound_number_replays_unless_the_host_used_it, 0,
                        sizeof(uses) / sizeof(*uses));
    tcase_add_loop_test(tcase, random_changes_are_never_missed, 0,
                        sizeof(others) / sizeof(*others));
    tcase_add_test(tcase, a_bound_past_the_type_clips_nothing_after_a_replay);
    tcase_add_test(tcase, a_replay_draws_fresh_seeds);
    tcase_add_test(tcase, a_failed_guard_keeps_its_seeds);
    tcase_add_test(tcase, a_failed_guard_launches_nothing_twice);
    tcase_add_test(tcase, each_outcome_of_a_guard_gets_a_branch);
    tcase_add_test(tcase, a_replayed_loop_runs_in_constant_memory);
    tcase_add_loop_test(tcase, iterations_replay, 0, sizeof(loops) / sizeof(*loops));
    tcase_add_test(tcase, replayed_iterations_draw_fresh_seeds);
    tcase_add_test(tcase, a_recording_holds_no_value);
    tcase_add_test(tcase, explain_says_whether_a_request_would_replay);
    suite_add_tcase(suite, tcase);

    tcase = tcase_create("settings");
    tcase_add_test(tcase, spilled_buffers_replay);
    tcase_add_test(tcase, recordings_stay_within_their_limit);
    tcase_add_test(tcase, a_limit_of_zero_turns_recordings_off);
    suite_add_tcase(suite, tcase);
    return suite;
}
