/* Conditions and loops: if, while, break and continue, and the types that they may compare. */
#include "answers.h"

static uint64_t launches_of(const char *text)
{
    uint64_t before = counter("kernel_launches");
    eval(text);
    return counter("kernel_launches") - before;
}

static gpuc_status status_with_flags(const char *text, unsigned flags)
{
    gpuc_job *job;
    gpuc_request request = {sizeof(request), .text = text, .flags = flags};
    assert_ok(gpuc_submit(session.conn, &request, &job, &session.err));
    gpuc_status status = gpuc_job_wait(job, -1, &session.err);
    gpuc_job_free(job);
    return status;
}

START_TEST(only_the_chosen_body_runs)
{
    eval("x = [1, 2, 3]; a = [0]; b = [0]");
    assert_answers(
        {"for i in range(3) { if i == 0 { 10 } else if sum(x) > 6 * i - 1 { 11 } else { 12 } }",
         "i64; i64; i64", "10; 11; 12"},
        {"if true { 1 } else if nowhere { 2 } else { x // 0 }", "i64", "1"},
        {"if any(x > 5) { nowhere }; 7", "i64", "7"},
        {"if all(x[x > 1] > 1) { let y = x } else { let y = 0 }; y", "i64[3]", "[1, 2, 3]"},
        {"if max(x) == 3 { a = [1] } else { b = [1]; fresh = 1 }; a, b", "i64[1]; i64[1]",
         "[1]; [0]"});
    assert_eval("a, b", "[1]; [0]");
    assert_fails("fresh", GPUC_E_NOT_FOUND, "fresh");
    assert_fails("a = [5]; if sum(x // 0) > 0 { b = [5] }", GPUC_E_VALUE, "zero");
    assert_eval("a, b", "[1]; [0]");
}
END_TEST

START_TEST(a_repeated_request_chooses_again)
{
    for (int i = 0; i < 12; i++) {
        int n = i < 5 ? 1 : i % 4;
        eval(test_format("n = %d; x = array([%d])", n, n));
        assert_eval("if n > 1 { x * 10 } else { x - 1 }",
                    test_format("[%d]", n > 1 ? 10 * n : n - 1));
        assert_eval("if x[0] > 1 { x * 10 } else { x - 1 }",
                    test_format("[%d]", n > 1 ? 10 * n : n - 1));
        assert_eval("let k = 0; while k < x[0] { k = k + 1 }; x + k", test_format("[%d]", 2 * n));
    }
}
END_TEST

START_TEST(a_long_chain_of_arms_is_flat)
{
    const char *text = "if n < 0 { -1 }";
    for (int i = 0; i < 300; i++)
        text = test_format("%s else if n == %d { %d }", text, i, 2 * i);
    assert_eval(test_format("fn f(n) { %s else { 0 } }; f(299), f(300)", text), "598; 0");
}
END_TEST

START_TEST(a_condition_is_one_bool)
{
    assert_refusals({"if null { }", GPUC_E_VALUE, "column 4: the condition of 'if' is null"},
                    {"while [true, null][1] { }", GPUC_E_VALUE, "the condition of 'while' is null"},
                    {"if max([1][[false]]) > 0 { }", GPUC_E_VALUE, "is null"},
                    {"if false { } else if 1 { }", GPUC_E_TYPE,
                     "column 22: the condition of 'if' must be a bool, not an integer"},
                    {"if sum([1.5]) { }", GPUC_E_TYPE, "must be a bool, not f64"},
                    {"if 'yes' { }", GPUC_E_TYPE, "not the string"},
                    {"if table(a=[true]) { }", GPUC_E_TYPE, "not a table"},
                    {"if arange(3) > 1 { }", GPUC_E_SHAPE, "must be one bool, not bool[3]"},
                    {"while [true] { }", GPUC_E_SHAPE, "must be one bool, not a list"},
                    {"if 1 // 0 > 0 { }", GPUC_E_VALUE, "zero"},
                    {"if true { break }", GPUC_E_NOT_FOUND, "within a loop"});
}
END_TEST

START_TEST(a_condition_that_the_host_knows_launches_nothing)
{
    eval("x = arange(4); mode = 'fast'; limit = 3");
    ck_assert_int_eq(launches_of("if len(x) > limit and dtype(x) == i64 { }"), 0);
    ck_assert_int_eq(launches_of("if mode == 'slow' or not limit > 2 { nowhere }"), 0);
    ck_assert_int_eq(launches_of("let n = 0; while n < 50 { n = n + 1; if n > 9 { break } }"), 0);
    ck_assert_int_eq(launches_of("let y = x * 2; if limit > 1 { y = y + 1 }; sum(y)"),
                     launches_of("sum(x * 2 + 1)"));
    ck_assert_int_eq(launches_of("if sum(x) > 2 { }"), 1);
}
END_TEST

START_TEST(loops_end_and_skip_as_pythons_do)
{
    assert_answers(
        {"let x = [1, 2]; while sum(x) < 40 { x = x * 2 }; x", "i64[2]", "[16, 32]"},
        {"let x = [1]; while false { x = nowhere }; x", "i64[1]", "[1]"},
        {"let s = [0]; for i in range(9) { if i % 2 == 0 { continue }; if i > 5 { break }; s = s + "
         "i }; s, i",
         "i64[1]; i64", "[9]; 7"},
        {"for i in range(3) { i; continue; nowhere }", "i64; i64; i64", "0; 1; 2"},
        {"for i in range(3) { let y = [i] + 5; break }; y, i", "i64[1]; i64", "[5]; 0"},
        {"let n = 0; for i in range(3) { while true { n = n + 1; if n % 2 == 0 { break } } }; n",
         "i64", "6"},
        {"let x = arange(5); while len(x) > 2 { x = x[x > min(x)]; x[0] }", "i64; i64; i64",
         "1; 2; 3"},
        {"for i in range(3) { [i] + 7; for j in range(2) { [j] + 0 } }",
         "i64[1]; i64[1]; i64[1]; i64[1]; i64[1]; i64[1]; i64[1]; i64[1]; i64[1]",
         "[7]; [0]; [1]; [8]; [0]; [1]; [9]; [0]; [1]"},
        {"n = array(0); while n < 3 { n = n + 1 }; n", "i64", "3"});
}
END_TEST

START_TEST(a_temporary_outlives_the_iteration_that_made_it)
{
    assert_answers(
        {"let n = 0; while n < 3 { let last = [n] * 2; n = n + 1 }; last", "i64[1]", "[4]"},
        {"for i in range(5) { if i == 3 { break }; let last = [i] * 2 }; last", "i64[1]", "[4]"},
        {"for i in range(4) { if i > 1 { continue }; let last = [i] * 2 }; last", "i64[1]", "[2]"},
        {"for i in range(4) { if i == 0 { let s = [1] } else { s = s * 3 } }; s", "i64[1]", "[27]"},
        {"for i in range(3) { if i > 0 { before }; let before = [i] + 1 }", "i64[1]; i64[1]",
         "[1]; [2]"},
        {"for i in range(3) { for j in range(3) { if i + j == 1 { let at = [i, j] + 0 } } }; at",
         "i64[2]", "[1, 0]"},
        {"for i in range(3) { if i == 0 { let own = 1 }; own = 5 }; 0", "i64", "0"},
        {"let n = 0; while n < 3 { let unused = [1] // 0; n = n + 1 }; n", "i64", "3"});
    assert_fails("own", GPUC_E_NOT_FOUND, "own");
}
END_TEST

START_TEST(a_function_gives_the_value_of_its_last_if)
{
    eval("fn gcd(a, b) { if b == 0 { a } else { gcd(b, a % b) } }\n"
         "fn kind(x) { if x < 0 { -1, x } else { let y = x * 2; if y > 0 { 1, y } else { 0, y } } "
         "}\n"
         "fn find(x, v) { let at = -1; for i in range(len(x)) { if x[i] == v { at = i; break } }; "
         "at }");
    assert_eval("gcd(12, 18), gcd(sum([30, 5]), 21)", "6; 7");
    assert_eval("kind(-4); kind(3); kind(0)", "-1; -4; 1; 6; 0; 0");
    assert_eval("for i in range(2) { find([7, 1, 1], i) }", "-1; 1");
    const char *body = "let y = deep()";
    for (int i = 0; i < 90; i++)
        body = test_format("%s { %s }", i % 2 ? "if true" : "for i in range(2)", body);
    assert_fails(test_format("fn deep() { %s; 1 }; deep()", body), GPUC_E_LIMIT, "call itself");
}
END_TEST

START_TEST(a_gradient_follows_the_path_taken)
{
    eval("w = array([2, 1], dtype=f32); fn bent(x) { if sum(x) > 0 { x * x } else { -3 * x } }");
    assert_answers(
        {"grad(sum(bent(w)), w), grad(sum(bent(-w)), w)", "f32[2]; f32[2]", "[4, 2]; [3, 3]"},
        {"let y = w; while max(y) < 10 { y = y * w }; grad(sum(y), w)", "f32[2]", "[32, 4]"},
        {"let y = w; for i in range(10 ** 9) { if y[0] > 5 { break }; y = y * w }; grad(sum(y), w)",
         "f32[2]", "[12, 3]"},
        {"let v = w; while true { let loss = sum(v * v); if loss < 0.1 { break }\n"
         " v = v - grad(loss, v) / 4 }; v",
         "f32[2]", "[0.25, 0.125]"},
        {"let v = w; while sum(grad(sum(v * v), v)) > 1 { v = v / 2 }; v", "f32[2]",
         "[0.25, 0.125]"},
        {"let n = 0; while n < 1100 { n = n + 1 }; grad(sum(w * n), w)", "f32[2]", "[1100, 1100]"});
    assert_fails("let y = w; let n = 0; while n < 1100 { y = y + 1; n = n + 1 }; grad(sum(y), w)",
                 GPUC_E_UNSUPPORTED, "1024");
}
END_TEST

START_TEST(iterations_share_their_plans)
{
    static const char *const endings[] = {"y", "grad(sum(y), w)"};
    const char *loop = "let y = w; while max(y) < %d { y = y + w }; %s";
    eval("w = ones([3])");
    eval(test_format(loop, 5, endings[_i]));
    uint64_t before = counter("plans_made");
    eval(test_format(loop, 50, endings[_i]));
    ck_assert_int_le(counter("plans_made") - before, _i);
}
END_TEST

START_TEST(an_endless_loop_holds_up_nobody_and_ends_with_its_client)
{
    static const char *const loops[] = {
        "while true { a = 1 }",
        "while sum(x) > 0 { a = a + 1; continue }",
        "let y = x; while true { y = y + 1 }; a = grad(sum(y), x)",
    };
    eval("x = ones([2]); a = [0]");
    gpuc_connection *other = session_connect();
    gpuc_job *job;
    gpuc_request request = {sizeof(request), .text = loops[_i]};
    assert_ok(gpuc_submit(other, &request, &job, &session.err));
    for (int i = 0; i < 20; i++)
        assert_eval("sum(x)", "2");
    ck_assert_int_eq(gpuc_job_wait(job, 0, NULL), GPUC_E_TIMEOUT);
    gpuc_job_free(job);
    gpuc_disconnect(other);
    assert_eval("a = a + 1; a", "[1]");
}
END_TEST

START_TEST(a_check_ends_on_any_loop)
{
    eval("x = ones([2]); fn spin(v) { while true { v = v + 1 }; v }");
    assert_ok(status_with_flags("while true { while sum(x) > 0 { x = spin(x) } }", GPUC_CHECK));
    assert_ok(status_with_flags("grad(sum(spin(x)), x)", GPUC_EXPLAIN));
    assert_error(status_with_flags("while true { x = nowhere }", GPUC_CHECK), GPUC_E_NOT_FOUND,
                 "nowhere");
    assert_eval("x", "[1, 1]");
}
END_TEST

START_TEST(the_words_are_still_names)
{
    static const char *const words[] = {"if", "else", "while", "break", "continue", "dtype"};
    static const char *const uses[][2] = {
        {"let W = [5, 6]\nW\nW [1]\nW -1\nW * W", "[5, 6]; 6; [4, 5]; [25, 36]"},
        {"for W in range(2) { W }", "0; 1"},
        {"fn f(W) { W }; f(W=3)", "3"},
        {"W, z = 1, 2; for i in range(2) { W; z }", "1; 2; 1; 2"},
        {"for i in range(2) { W = [i] + 1 }\nW[0] = W[0] * 4\nW", "[8]"},
        {"W = table(W=[1]); W.W = 2; W.W", "[2]"},
        {"fn W(x) { x + 1 }\nW (1)\nfor i in range(1) { W(2) }", "2; 3"},
        {"W = true; if W { W } else { 0 }\nW\nW and false", "true; true; false"},
    };
    for (size_t i = 0; i < sizeof(uses) / sizeof(*uses); i++) {
        const char *text = "";
        for (const char *at = uses[i][0]; *at; at++)
            text =
                *at == 'W' ? test_format("%s%s", text, words[_i]) : test_format("%s%c", text, *at);
        assert_eval(text, uses[i][1]);
    }
}
END_TEST

START_TEST(no_name_hides_a_jump_in_a_condition_or_a_function)
{
    eval("break = 7; continue = 8; fn f() { for i in range(5) { break }; i }");
    assert_eval("f(); while true { break }; for i in range(2) { if i == 0 { continue }; i }",
                "0; 1");
}
END_TEST

START_TEST(dtype_gives_a_type)
{
    eval("h = ones([2], dtype=f16); fn like(x, y: dtype(x)[2] = [1, 2]) { y }; kept = dtype(h)");
    assert_answers(
        {"zeros(1, dtype=dtype(h)), cast([3], dtype(h))", "f16[1]; f16[1]", "[0]; [3]"},
        {"let t = dtype(h > 0); array([1], dtype=t), ones(1, dtype=kept)", "bool[1]; f16[1]",
         "[true]; [1]"},
        {"dtype(1), dtype([0.5]), dtype('a')", "str; str; str", "\"i64\"; \"f64\"; \"str\""},
        {"dtype(h) == f16, f32 == dtype(h), dtype(h) != 'f16', dtype(h) == dtype(h * 2)",
         "bool; bool; bool; bool", "true; false; false; true"},
        {"like(h), like(y=[3, 4], x=arange(1))", "f16[2]; i64[2]", "[1, 2]; [3, 4]"});
    assert_refusals(
        {"dtype(table(a=h))", GPUC_E_TYPE, "not a table"},
        {"dtype(h) == 'half'", GPUC_E_TYPE, "write f16"},
        {"dtype(h) < f32", GPUC_E_TYPE, "the type f16"},
        {"like(h, ones(2))", GPUC_E_TYPE, "column 1: like's 'y' must be f16[2], not f32[2]"});
    ck_assert_int_eq(launches_of("if dtype(h[h > 0] * 2) == f32 { nowhere }"), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("control");
    TCase *conditions = session_case(suite, "conditions");
    tcase_add_test(conditions, only_the_chosen_body_runs);
    tcase_add_test(conditions, a_repeated_request_chooses_again);
    tcase_add_test(conditions, a_long_chain_of_arms_is_flat);
    tcase_add_test(conditions, a_condition_is_one_bool);
    tcase_add_test(conditions, a_condition_that_the_host_knows_launches_nothing);
    tcase_add_test(conditions, a_function_gives_the_value_of_its_last_if);
    tcase_add_test(conditions, dtype_gives_a_type);
    TCase *loops = session_case(suite, "loops");
    tcase_add_test(loops, loops_end_and_skip_as_pythons_do);
    tcase_add_test(loops, a_temporary_outlives_the_iteration_that_made_it);
    tcase_add_test(loops, a_gradient_follows_the_path_taken);
    tcase_add_loop_test(loops, iterations_share_their_plans, 0, 2);
    tcase_add_loop_test(loops, an_endless_loop_holds_up_nobody_and_ends_with_its_client, 0, 3);
    tcase_add_test(loops, a_check_ends_on_any_loop);
    TCase *names = session_case(suite, "names");
    tcase_add_loop_test(names, the_words_are_still_names, 0, 6);
    tcase_add_test(names, no_name_hides_a_jump_in_a_condition_or_a_function);
    return suite;
}
