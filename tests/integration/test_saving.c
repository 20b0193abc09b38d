/* Saved names: what comes back after a restart, a crash, a full disk and damage. */
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "answers.h"

#define SAVE_STATUS(...)                                                                       \
    gpuc_save(session.conn, ARGS(__VA_ARGS__), sizeof(ARGS(__VA_ARGS__)) / sizeof(char *) - 1, \
              &session.err)
#define SAVE(...) assert_ok(SAVE_STATUS(__VA_ARGS__))

static void start_on(const char *devices)
{
    session_start(ARGS("--device", devices, "--state-dir", temp_path("state")));
}

static void start(void)
{
    start_on("mock:2");
}

static void restart(void)
{
    session_stop();
    start();
}

static const char *file_of(const char *name)
{
    return temp_path(test_format("state/saved/%s", name));
}

static int count_files(const char *path)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, NULL);
    ck_assert_int_ge(count, 2);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return count - 2;
}

static const gpuc_value *describe(const char *name)
{
    gpuc_value *value;
    assert_ok(gpuc_name_describe(session.conn, name, &value, &session.err));
    return test_keep(value);
}

static void remove_name(const char *name)
{
    assert_ok(gpuc_name_remove(session.conn, &name, 1, &session.err));
}

static const struct answer values[] = {
    {"array([[1, null], [3, 4]], dtype=i16)", "i16[2, 2]", "[[1, null], [3, 4]]"},
    {"transpose(reshape(arange(6), [2, 3]))[1:]", "i64[2, 2]", "[[1, 4], [2, 5]]"},
    {"array([1, null, 3, null])[1:3]", "i64[2]", "[null, 3]"},
    {"array([\"é\", null, \"\", \"a\"])", "str[4]", "[\"é\", null, \"\", \"a\"]"},
    {"array([true, false])", "bool[2]", "[true, false]"},
    {"array([nan, -inf, 0.5], dtype=f16)", "f16[3]", "[nan, -inf, 0.5]"},
    {"zeros([0, 3])", "f32[0, 3]", "[]"},
    {"sum(arange(4))", "i64", "6"},
    {"\"word\"", "str", "\"word\""},
    {"true", "bool", "true"},
    {"table(a=array([1, 2]), b=array([\"x\", null]))", "{a: i64[2], b: str[2]}",
     "{a: [1, 2], b: [\"x\", null]}"},
};

START_TEST(a_function_with_conditions_comes_back)
{
    eval("fn steps(n, one: dtype(n) = 1) { let k = 0; while true { if n == one { break }; k = k + "
         "1\n"
         " if n % 2 == 0 { n = n // 2; continue }; n = 3 * n + 1 }\n if k > 0 { k } else { -1 } }");
    SAVE("steps");
    restart();
    assert_eval("steps(array(6)), steps(1)", "8; -1");
}
END_TEST

START_TEST(a_value_comes_back_as_it_was)
{
    eval(test_format("x = %s", values[_i].text));
    SAVE("x");
    restart();
    ck_assert_str_eq(type_text(describe("x")), values[_i].type);
    assert_eval("x", values[_i].value);
}

START_TEST(numbers_stay_plain_and_pipelines_callable)
{
    eval("rate = 0.5; n = 3; q = [0.2]; fn scale(x: f32[?]) { x * rate }");
    SAVE("rate", "n", "q", "scale");
    restart();
    assert_answers({"scale(ones([n]))", "f32[3]", "[0.5, 0.5, 0.5]"},
                   {"scale(q)", "f32[1]", "[0.1]"});
}

START_TEST(contents_are_loaded_only_when_they_are_used)
{
    eval("big = cast(arange(2200000), f64); other = arange(1000)");
    SAVE("big", "other");
    restart();
    ck_assert_uint_eq(describe("big")->size_bytes, 17600000);
    SAVE("big");
    eval("other = zeros([0])");
    ck_assert_uint_eq(counter("bytes_peak"), 0);
    assert_eval("big[-1]; big[1048576]", "2199999; 1048576");
    ck_assert_uint_eq(counter("bytes_resident"), 17600000);
}

START_TEST(clients_that_want_one_name_load_it_once)
{
    eval("x = zeros([3000000]); x[-1] = 7");
    SAVE("x");
    restart();
    gpuc_connection *other = session_connect();
    gpuc_request request = {sizeof(request), .text = "y = x[-1:]"};
    assert_ok(gpuc_queue(other, &request, NULL, 0, &session.err));
    assert_eval("x[-1]", "7");
    assert_ok(gpuc_sync(other, &session.err));
    gpuc_disconnect(other);
    ck_assert_uint_lt(counter("bytes_peak"), 13000000);
}

START_TEST(a_value_returns_to_its_device_or_else_the_default)
{
    eval("x = to(arange(3), \"mock1\")");
    SAVE("x");
    restart();
    assert_eval("x", "[0, 1, 2]");
    ck_assert_str_eq(describe("x")->device, "mock1");
    session_stop();
    start_on("mock");
    assert_eval("x + arange(3)", "[0, 2, 4]");
}

START_TEST(ls_tells_what_a_restart_would_bring_back)
{
    ck_assert_int_eq(GPUCLI("put", "--save", "a", temp_file("a.csv", "v\n1\n", 4)).status, 0);
    eval("b = arange(2); c = arange(2)");
    ck_assert_int_eq(GPUCLI("save", "b").status, 0);
    eval("b[0] = 9");
    assert_contains(GPUCLI("ls").out, ",yes\nb,i64,[2],mock0,16,changed\nc,i64,[2],mock0,16,no\n");
    assert_contains(GPUCLI("info", "b", "--json").out, "changed");
    restart();
    assert_eval("a; b", "{v: [1]}; [0, 1]");
    assert_fails("c", GPUC_E_NOT_FOUND, "'c'");
}

START_TEST(rm_removes_the_saved_copy)
{
    eval("a = 1; b = arange(2)");
    SAVE("a", "b");
    assert_error(gpuc_name_remove(session.conn, ARGS("a", "none"), 2, &session.err),
                 GPUC_E_NOT_FOUND, "none");
    restart();
    remove_name("b");
    restart();
    assert_eval("a", "1");
    assert_fails("b", GPUC_E_NOT_FOUND, "'b'");
}

START_TEST(a_request_under_way_can_load_a_name_that_is_then_removed)
{
    eval("x = arange(3)");
    SAVE("x");
    setenv("GPUC_MOCK_FAULT", "stall:0:100", 1);
    restart();
    unsetenv("GPUC_MOCK_FAULT");
    gpuc_connection *other = session_connect();
    gpuc_request request = {sizeof(request), .text = "let n = sum(arange(3)); y = zeros([n]) + x"};
    assert_ok(gpuc_queue(other, &request, NULL, 0, &session.err));
    assert_eventually(counter("plans_made") > 0);
    remove_name("x");
    assert_ok(gpuc_sync(other, &session.err));
    gpuc_disconnect(other);
    assert_eval("y", "[0, 1, 2]");
}

/* Past this limit a write fails as it does on a full disk. */
static void limit_file_size(rlim_t size_bytes)
{
    struct rlimit limit = {size_bytes, RLIM_INFINITY};
    ck_assert_int_eq(prlimit((pid_t)counter("engine_pid"), RLIMIT_FSIZE, &limit, NULL), 0);
}

START_TEST(a_full_disk_leaves_the_older_copies_whole)
{
    eval("small = 1; x = arange(3)");
    SAVE("small", "x");
    eval("small = 2; x = arange(100000)");
    limit_file_size(50000);
    assert_error(SAVE_STATUS("small", "x"), GPUC_E_IO, "cannot save 'x'");
    ck_assert_int_eq(count_files(temp_path("state/saved")), 2);
    ck_assert_int_eq(describe("x")->saved, GPUC_CHANGED);
    restart();
    assert_eval("small; x", "1; [0, 1, 2]");
}

static void restart_with_a_limit(void)
{
    session_stop();
    session_start(
        ARGS("--device", "mock", "--state-dir", temp_path("state"), "--save-limit", "100K"));
}

START_TEST(the_save_limit_counts_what_is_on_the_disk)
{
    restart_with_a_limit();
    eval("x = arange(10000); y = table(s=array([\"a\", null])[arange(5000) % 2]); one = 1");
    SAVE("x");
    assert_error(
        SAVE_STATUS("one", "y"), GPUC_E_LIMIT,
        "cannot save 'y': it needs 28.0 KiB, and other files take 84.0 KiB of the save-limit");
    ck_assert_int_eq(count_files(temp_path("state/saved")), 1);
    eval("x = x + 1");
    SAVE("x");
    ck_assert_uint_eq(counter("bytes_saved"), 80 << 10);

    restart_with_a_limit();
    eval("y = arange(3000)");
    assert_error(SAVE_STATUS("y"), GPUC_E_LIMIT, "save-limit");
    remove_name("x");
    SAVE("y");
    ck_assert_uint_eq(counter("bytes_saved"), 24 << 10);
}

START_TEST(a_name_given_twice_counts_once)
{
    restart_with_a_limit();
    eval("x = arange(10000)");
    SAVE("x", "x");
    ck_assert_uint_eq(counter("bytes_saved"), 80 << 10);
    assert_ok(gpuc_name_remove(session.conn, ARGS("x", "x"), 2, &session.err));
    ck_assert_uint_eq(counter("bytes_saved"), 0);
}

static const char *left_unsaved_by(const char *name)
{
    gpuc_value *unsaved;
    size_t count;
    assert_ok(gpuc_save_with_report(session.conn, &name, 1, &unsaved, &count, &session.err));
    const char *names = "";
    for (size_t i = 0; i < count; i++)
        names = test_format("%s%s ", names, unsaved[i].name);
    gpuc_list_free(unsaved);
    return names;
}

START_TEST(a_save_reports_what_its_functions_use_and_is_not_saved)
{
    eval("x = 1; y = 2; w = 3; b = 4; k = 5; sum = 6");
    eval("fn helper(x) { let w = 2 * w; let y = x * w; y + b }");
    eval("fn f(x, scale=k) { helper(x) + helper(sum(x)) + f(x) + absent }");
    ck_assert_str_eq(left_unsaved_by("f"), "k helper w b ");
    SAVE("helper", "k", "b");
    ck_assert_str_eq(left_unsaved_by("f"), "w ");
    ck_assert_str_eq(left_unsaved_by("w"), "");
    restart();
    eval("b = 0");
    ck_assert_str_eq(left_unsaved_by("f"), "b ");
}

static void write_file(const char *path, const char *bytes, size_t size_bytes)
{
    FILE *file = fopen(path, "w");
    ck_assert(file && fwrite(bytes, 1, size_bytes, file) == size_bytes && fclose(file) == 0);
}

START_TEST(any_flipped_byte_or_lost_end_is_reported)
{
    eval("x = array([\"a\", null])");
    SAVE("x");
    size_t size;
    char *bytes = file_read(file_of("x"), &size);
    for (size_t at = 0; at < size; at++) {
        write_file(file_of(test_format("cut%zu", at)), bytes, at);
        bytes[at] ^= 4;
        write_file(file_of(test_format("flip%zu", at)), bytes, size);
        bytes[at] ^= 4;
    }
    restart();
    for (size_t at = 0; at < 2 * size; at++) {
        const char *name = test_format("%s%zu", at % 2 ? "cut" : "flip", at / 2);
        ck_assert_int_ne(eval_status(name), GPUC_OK);
        assert_contains(session.err.message, file_of(name));
        ck_assert_int_eq(describe(name)->saved, GPUC_DAMAGED);
    }
    assert_eval("x", "[\"a\", null]");
    ck_assert_int_eq(count_files(temp_path("state/saved")), 2 * size + 1);
}

START_TEST(an_unreadable_file_is_kept_even_when_its_name_is_reused)
{
    static const char later[] = "gpucsave\3\0\0\0 and what version 3 holds";
    write_file(file_of("x"), later, sizeof(later));
    write_file(file_of("y"), "rubbish", 7);
    restart();
    assert_refusals({"x", GPUC_E_UNSUPPORTED, "version 3"}, {"y(1)", GPUC_E_IO, "damaged"});
    assert_contains(GPUCLI("ls").out, "x,unreadable,");
    assert_error(SAVE_STATUS("y"), GPUC_E_IO, "damaged");
    eval("x = 5");
    SAVE("x");
    remove_name("y");
    restart();
    assert_eval("x", "5");
    ck_assert_mem_eq(file_read(temp_path("state/damaged/x.1"), NULL), later, sizeof(later));
    ck_assert_str_eq(file_read(temp_path("state/damaged/y.1"), NULL), "rubbish");
}

START_TEST(a_state_folder_serves_one_daemon)
{
    struct outcome second =
        program_run(ARGS(gpucd_path, "--device", "mock", "--socket", temp_path("second"),
                         "--state-dir", temp_path("state")),
                    NULL);
    ck_assert_int_eq(second.status, 1);
    assert_contains(second.err, "another daemon");
}

static void start_with_fixture(int version)
{
    session_stop();
    const char *saved = source_path(test_format("tests/fixtures/version-%d/saved", version));
    ck_assert_int_eq(program_run(ARGS("cp", "-R", saved, temp_path("state")), NULL).status, 0);
    start();
}

START_TEST(version_1_files_still_open)
{
    start_with_fixture(1);
    assert_answers({"grid", "i16[2, 2]", "[[1, null], [3, -4]]"},
                   {"people", "{name: str[3], score: f32[3]}",
                    "{name: [\"Zoë\", null, \"Al\"], score: [1.5, 2, nan]}"},
                   {"scale(people.score)", "f32[3]", "[0.75, 1, nan]"}, {"word", "str", "\"yes\""});
    ck_assert_str_eq(describe("add")->signature, "add(x: out i32[...], n: i32)");
}

START_TEST(version_2_files_still_open)
{
    start_with_fixture(2);
    assert_answers({"sales.item", "str[3]", "[\"tea\", null, \"Ærø\"]"},
                   {"sales.price", "decimal(12, 2)[3]", "[19.99, -0.05, null]"},
                   {"sales.id", "decimal(38, 0)[3]",
                    "[99999999999999999999999999999999999999, null, -18446744073709551616]"},
                   {"sales.took", "duration[3]", "[-1, null, 5400000000]"},
                   {"sales.opens", "time[3]", "[34200000000, 86400000000, null]"},
                   {"rate", "decimal(20, 3)", "0.125"},
                   {"taxed(sales.price)", "decimal(15, 2)[3]", "[24.99, -0.06, null]"},
                   {"doubled(array([1, 2]))", "i64[2]", "[2, 4]"},
                   {"layer(ones([1, 2]))", "f32[1, 3]", "[[5.5, 7, 0]]"});
}

START_TEST(the_default_folder_follows_the_socket)
{
    session_start_mock();
    eval("x = 1");
    SAVE("x");
    session_stop();
    struct test_daemon first = session.daemon;
    session.daemon = (struct test_daemon){0};
    session_start_mock();
    assert_fails("x", GPUC_E_NOT_FOUND, "'x'");
    session_stop();
    session.daemon = first;
    session_start_mock();
    assert_eval("x", "1");
}

START_TEST(an_idle_daemon_exits_once_every_name_is_saved)
{
    session_start(ARGS("--device", "mock", "--idle-exit", "0.3"));
    eval("x = 1");
    SAVE("x");
    eval("x = 2");
    gpuc_disconnect(session.conn);
    test_sleep_ms(600);
    session.conn = session_connect();
    SAVE("x");
    gpuc_disconnect(session.conn);
    session.conn = NULL;
    ck_assert_int_eq(program_wait(session.daemon.pid), 0);
    session_start_mock();
    assert_eval("x", "2");
}

/* Saves ever higher values until the daemon dies, and gives the last that it acknowledged. */
static int save_until_killed(int number, int delay_ms)
{
    pid_t killer = fork();
    ck_assert_int_ge(killer, 0);
    if (killer == 0) {
        test_sleep_ms(delay_ms);
        kill(session.daemon.pid, SIGKILL); /* its engine dies with it */
        _exit(0);
    }
    while (eval_status(test_format("x = full([20000], %d, dtype=i32)", number + 1)) == GPUC_OK &&
           SAVE_STATUS("x") == GPUC_OK)
        number++;
    program_wait(killer);
    ck_assert_int_eq(program_wait(session.daemon.pid), 128 + SIGKILL);
    session.daemon.pid = 0;
    return number;
}

/* GPUC_TEST_KILLS sets the number of rounds. */
START_TEST(every_acknowledged_save_survives_kill_9)
{
    const char *setting = getenv("GPUC_TEST_KILLS");
    long rounds = setting ? strtol(setting, NULL, 10) : 8;
    eval("x = zeros([20000], dtype=i32)");
    SAVE("x");
    for (int round = 0, number = 0; round < rounds; round++) {
        int acknowledged = save_until_killed(number, 5 + round * 7 % 40);
        restart();
        number = (int)eval_number("min(x)");
        ck_assert(number == acknowledged || number == acknowledged + 1);
        assert_eval("max(x); len(x)", test_format("%d; 20000", number));
        ck_assert_int_eq(count_files(temp_path("state/saved")), 1);
    }
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("saving");
    TCase *tcase = tcase_create("saving");
    tcase_add_checked_fixture(tcase, start, session_stop);
    tcase_add_loop_test(tcase, a_value_comes_back_as_it_was, 0, sizeof(values) / sizeof(*values));
    tcase_add_test(tcase, numbers_stay_plain_and_pipelines_callable);
    tcase_add_test(tcase, a_function_with_conditions_comes_back);
    tcase_add_test(tcase, contents_are_loaded_only_when_they_are_used);
    tcase_add_test(tcase, clients_that_want_one_name_load_it_once);
    tcase_add_test(tcase, a_value_returns_to_its_device_or_else_the_default);
    tcase_add_test(tcase, ls_tells_what_a_restart_would_bring_back);
    tcase_add_test(tcase, rm_removes_the_saved_copy);
    tcase_add_test(tcase, a_request_under_way_can_load_a_name_that_is_then_removed);
    tcase_add_test(tcase, a_full_disk_leaves_the_older_copies_whole);
    tcase_add_test(tcase, the_save_limit_counts_what_is_on_the_disk);
    tcase_add_test(tcase, a_name_given_twice_counts_once);
    tcase_add_test(tcase, a_save_reports_what_its_functions_use_and_is_not_saved);
    tcase_add_test(tcase, any_flipped_byte_or_lost_end_is_reported);
    tcase_add_test(tcase, an_unreadable_file_is_kept_even_when_its_name_is_reused);
    tcase_add_test(tcase, a_state_folder_serves_one_daemon);
    tcase_add_test(tcase, version_1_files_still_open);
    tcase_add_test(tcase, version_2_files_still_open);
    suite_add_tcase(suite, tcase);

    TCase *kills = tcase_create("kills");
    tcase_add_checked_fixture(kills, start, session_stop);
    tcase_add_test(kills, every_acknowledged_save_survives_kill_9);
    suite_add_tcase(suite, kills);

    TCase *defaults = tcase_create("defaults");
    tcase_add_checked_fixture(defaults, NULL, session_stop);
    tcase_add_test(defaults, the_default_folder_follows_the_socket);
    tcase_add_test(defaults, an_idle_daemon_exits_once_every_name_is_saved);
    suite_add_tcase(suite, defaults);
    return suite;
}
