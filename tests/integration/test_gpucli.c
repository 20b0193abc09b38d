/* gpucli as a script sees it, against a daemon on the mock. */
#include <sys/stat.h>
#include <unistd.h>

#include "session.h"

#define assert_prints(call, expected)                                            \
    do {                                                                         \
        struct outcome got = (call);                                             \
        ck_assert_msg(got.status == 0, "exit %d: %.2000s", got.status, got.err); \
        ck_assert_str_eq(got.out, expected);                                     \
    } while (0)
#define assert_exits(call, expected, part)                                                \
    do {                                                                                  \
        struct outcome got = (call);                                                      \
        ck_assert_msg(got.status == (expected), "exit %d: %.2000s", got.status, got.err); \
        assert_contains(got.err, part);                                                   \
    } while (0)

static const char pets[] = "name,age,born\nRex,3,2020-01-31\n\"Bo, Jr\",,2021-06-01\n\"\",12,\n";

/* Runs a script in which $0 is gpucli. */
static struct outcome shell(const char *script)
{
    return program_run(ARGS("bash", "-o", "pipefail", "-c", script, gpucli_path), NULL);
}

static const char *const answers[][2] = {
    {"1 + 2", "3\n"},
    {"-1", "-1\n"},
    {"-sum([1, 2])", "-3\n"},
    {"array([1, null], dtype=i32); [true, false]", "1\n\ntrue\nfalse\n"},
    {"array([0.1, 1, nan, -inf, 1e-7], dtype=f32)", "0.1\n1.0\nnan\n-inf\n1e-07\n"},
    {"array([0.1], dtype=f16); array([0.1], dtype=bf16)", "0.1\n0.1\n"},
    {"reshape(arange(6), [2, 3])", "0,1,2\n3,4,5\n"},
    {"reshape(arange(8), [2, 2, 2])", "0,1\n2,3\n4,5\n6,7\n"},
    {"[\"a\", \"\", null, \"b,c\"]", "a\n\"\"\n\n\"b,c\"\n"},
    {"zeros([0])", ""},
    {"x = 1", ""},
};

START_TEST(a_pipe_gets_csv)
{
    assert_prints(GPUCLI("eval", answers[_i][0]), answers[_i][1]);
}

START_TEST(a_table_goes_up_from_standard_input_and_comes_back)
{
    assert_prints(GPUCLI_INPUT(pets, "put", "pets", "-"), "");
    assert_prints(GPUCLI("get", "pets"), pets);
    assert_prints(GPUCLI("eval", "pets[[\"age\", \"born\"]][:1]", "--format", "tsv"),
                  "age\tborn\n3\t2020-01-31\n");
    assert_prints(GPUCLI("eval", "pets.m = reshape(arange(6), [3, 2]); pets[[\"m\"]][:1]"),
                  "m[0],m[1]\n0,1\n");
}

START_TEST(info_ranges_each_column_without_downloading_it)
{
    assert_prints(GPUCLI_INPUT(pets, "put", "pets", "-"), "");
    assert_prints(GPUCLI("info", "pets"), "column,type,shape,nulls,min,max\n"
                                          "name,str,[3],0,,Rex\n"
                                          "age,i64,[3],1,3,12\n"
                                          "born,date,[3],1,2020-01-31,2021-06-01\n");
    assert_contains(GPUCLI("info", "pets", "--json").out,
                    "\"shape\": [3], \"nulls\": 1, \"min\": 3, \"max\": 12}");
    assert_prints(shell("seq 0 99999 | $0 put big - --names x"), "");
    assert_contains(GPUCLI("info", "big").out, "x,i64,[100000],0,0,99999");
    ck_assert_uint_lt(counter("bytes_downloaded"), 1000);
}

START_TEST(files_and_values_bind_for_one_request)
{
    const char *path = temp_path("x.npy");
    assert_prints(GPUCLI("-o", path, "eval", "7; array([1, 2], dtype=i16)"), "7\n");
    assert_prints(GPUCLI("eval", "-a", "q=[1, 0.1]", "fn f(v: f32[2]) { v }; f(q) * 3"),
                  "3.0\n0.3\n");
    assert_prints(GPUCLI("rm", "f"), "");
    assert_prints(GPUCLI("eval", "-a", "n=[\n 9007199254740993,-1\n]", "-a", "e=[ ]", "n; len(e)"),
                  "9007199254740993\n-1\n0\n");
    assert_prints(GPUCLI("eval", "-a", test_format("x=%s", path), "-a", "k=-3", "-a", "h=.5", "-s",
                         "s=a=b", "x * k; h; s"),
                  "-3\n-6\n0.5\na=b\n");
    assert_prints(shell("$0 eval '[4, 5]' --format npy | $0 eval -a x=- --format npy 'sum(x)'"),
                  "9\n");
    assert_prints(GPUCLI("ls"), "name,type,shape,device,size,saved\n");
}

START_TEST(an_image_goes_through_a_pipeline)
{
    const char *path = temp_path("dots.png");
    assert_prints(GPUCLI("eval", "array([[0, 200]], dtype=u8)", "-o", path), "");
    assert_prints(GPUCLI("eval", "-a", test_format("img=%s", path), "shape(img); max(img)"),
                  "1\n2\n1\n200\n");
}

START_TEST(run_reads_a_file_as_windows_saves_it)
{
    const char text[] = "\uFEFFlet x = [1,\r\n 2] # two\r\nsum(x)\r\n";
    assert_prints(GPUCLI("run", temp_file("a.gpc", text, sizeof(text) - 1)), "3\n");
}

START_TEST(repeat_sends_it_that_many_times_and_check_never)
{
    eval("n = 0");
    assert_prints(GPUCLI("eval", "--repeat=300", "n = n + 1; n"), "300\n");
    assert_prints(GPUCLI("eval", "--check", "n = n + 1; n"), "");
    assert_eval("n", "300");
    assert_exits(GPUCLI("eval", "--check", "missing"), 1, "missing");
    eval("x = arange(10)");
    uint64_t before = counter("kernel_launches");
    assert_prints(GPUCLI("eval", "--repeat", "5", "sum(x)"), "45\n");
    ck_assert_uint_ge(counter("kernel_launches") - before, 5);
}

START_TEST(explain_prints_the_plan_and_runs_nothing)
{
    eval("x = arange(10)");
    assert_contains(GPUCLI("eval", "--explain", "--repeat", "2", "x = sum(x * x)").out, "reduce");
    assert_type("x", "i64[10]");
    assert_contains(GPUCLI("eval", "--explain", "--json", "sum(x)").out, "\"plan\": \"");
}

START_TEST(a_profile_leaves_the_answer_alone)
{
    eval("x = arange(10)");
    struct outcome outcome = GPUCLI("eval", "--profile", "sum(x * x)");
    assert_prints(outcome, "285\n");
    assert_contains(outcome.err, "GB/s");
    assert_contains(outcome.err, "mock0");
    assert_contains(GPUCLI("eval", "--profile", "--json", "sum(x * x)").out,
                    "\"data\": 285}], \"steps\": [{");
}

START_TEST(a_trace_has_a_track_for_each_device)
{
    const char *path = temp_path("trace.json"), *text = "sum(to(arange(10), \"mock1\"))";
    assert_prints(GPUCLI("eval", "--trace", path, text), "45\n");
    const char *trace = file_read(path, NULL);
    assert_contains(trace, "{\"traceEvents\": [{\"name\": \"thread_name\"");
    assert_contains(trace, "\"ph\": \"X\", \"pid\": 1, \"tid\": 1, \"ts\": 0");
    assert_contains(trace, "{\"name\": \"mock1\"}");
    assert_exits(GPUCLI("eval", "--trace", temp_path("absent/trace"), "1"), 1, "absent/trace");
}

START_TEST(metrics_are_typed_and_labelled)
{
    put_vector("x", GPUC_I32, (int32_t[]){1, 2}, 2);
    const char *metrics = GPUCLI("stats", "--prometheus").out;
    assert_contains(metrics, "# TYPE gpuc_bytes_uploaded_total counter\n"
                             "gpuc_bytes_uploaded_total{space=\"default\"} 8\n");
    assert_contains(metrics, "# TYPE gpuc_names gauge\ngpuc_names{space=\"default\"} 1\n");
    assert_contains(metrics, "gpuc_device_resident_bytes{space=\"default\",device=\"mock1\"} 0\n");
}

START_TEST(top_gives_a_pipe_one_view_that_leaves_out_its_own_requests)
{
    eval("a_small = zeros([2]); large = zeros([200])");
    const char *view = GPUCLI("top", "--interval", "0.01").out;
    assert_contains(view, "other clients 1   names 2");
    assert_contains(view, "mock0   #...");
    assert_contains(strstr(view, "large"), "a_small");
    assert_contains(GPUCLI("top", "--json", "--interval=0.01").out, "second\": {\"requests\": 0,");
    assert_exits(GPUCLI("top", "--interval", "soon"), 2, "soon");
    assert_exits(GPUCLI("ls", "--timeout", "100000"), 2, "above 0 and up to 86400");
}

START_TEST(warm_takes_a_device)
{
    ck_assert_int_eq(GPUCLI("warm", "--on", "mock1").status, 0);
    assert_exits(GPUCLI("warm", "--on", "gpu7"), 1, "gpu7");
}

START_TEST(names_are_listed_and_removed)
{
    assert_prints(GPUCLI("--on", "mock1", "eval", "a = zeros([2, 3]); fn f(x) { x }"), "");
    assert_contains(GPUCLI("ls").out, "a,f32,\"[2, 3]\",mock1,24,no\nf,pipeline,");
    assert_contains(GPUCLI("info", "a").out, "a,f32,\"[2, 3]\",mock1,24,no\n");
    assert_exits(GPUCLI("rm", "a", "nothing"), 1, "nothing");
    assert_prints(GPUCLI("rm", "a", "f", "--json"), "{\"removed\": [\"a\", \"f\"]}\n");
    assert_prints(GPUCLI("ls", "--json"), "[]\n");
}

START_TEST(json_holds_any_value_and_any_failure)
{
    eval("x = [[1.5, nan], [null, -inf]]; s = [\"a\\\"\\n\"]");
    assert_contains(GPUCLI("get", "x", "--json").out,
                    "\"shape\": [2, 2], \"data\": [[1.5, \"nan\"], [null, \"-inf\"]]}\n");
    assert_contains(GPUCLI("get", "s", "--json").out, "[\"a\\\"\\n\"]");
    assert_contains(GPUCLI_INPUT(pets, "put", "t", "-", "--json").out, "\"rows\": 3");
    assert_contains(GPUCLI("--json", "stats").out, "\"bytes_uploaded\": ");
    assert_contains(GPUCLI("--json", "devices").out, "[{\"name\": \"mock0\", \"kind\": \"mock\"");
    assert_contains(GPUCLI("--json", "get", "y").out, "{\"error\": {\"status\": \"not_found\"");
    assert_contains(GPUCLI("frob", "--json").out, "{\"error\": {\"status\": \"usage\"");
}

START_TEST(failures_exit_with_1_and_print_no_answer)
{
    assert_exits(GPUCLI("eval", "1 +"), 1, "^");
    ck_assert_str_eq(GPUCLI("eval", "1; [1] // 0").out, "");
    assert_exits(GPUCLI("put", "a", temp_path("absent.npy")), 1, "absent.npy: No such file");
    assert_exits(GPUCLI("eval", "x = 1", "-o", temp_path("x.csv")), 1, "no bare expression");
    assert_exits(GPUCLI_INPUT("a\n\x1B[2J\n", "put", "t", "-", "--types", "i8"), 1, "\\x1b[2J");
}

START_TEST(a_full_disk_fails_and_a_reader_that_leaves_does_not)
{
    assert_exits(shell("$0 eval 'arange(9)' >/dev/full"), 1, "No space left");
    assert_exits(shell("$0 stats >/dev/full"), 1, "No space left");
    assert_prints(shell("$0 eval 'arange(200000)' 2>&1 | head -n 1"), "0\n");
    const char *path = temp_file("kept.csv", "old", 3);
    assert_exits(shell(test_format("ulimit -f 1; $0 eval 'arange(999)' -o %s", path)), 1, "large");
    ck_assert_str_eq(file_read(path, NULL), "old");
    assert_prints(shell(test_format("$0 eval 1 -o /dev/stdout >>%s; cat %s", path, path)),
                  "old1\n");
}

START_TEST(a_script_on_standard_input_runs_until_it_fails)
{
    const char *script = "stats = [1, # (\n 2]\n\nfn f(x) {\n x + 1\n}\nf(stats)\nget 'stats'\n"
                         "rm absent\n99\n";
    struct outcome outcome = program_run(ARGS(gpucli_path), script);
    ck_assert_str_eq(outcome.out, "2\n3\n1\n2\n");
    assert_exits(outcome, 1, "absent");
}

START_TEST(an_if_on_standard_input_takes_an_else_from_a_later_line)
{
    const char *script = "if 1 > 2 {\n 1\n} # no\n# still no\nelse if false { 2 }\nelse {\n 3\n}\n"
                         "if true { if = 4 }\nget if\nif false { 5 }\nelse = 6\nelse\nif\n"
                         "if true { 7 }\n\nwhile true { 8; break }\nif true { 9 }\n";
    struct outcome outcome = program_run(ARGS(gpucli_path), script);
    ck_assert_str_eq(outcome.out, "3\n4\n6\n4\n7\n8\n9\n");
    ck_assert_int_eq(outcome.status, 0);
}

START_TEST(stop_ends_the_daemon)
{
    assert_prints(GPUCLI("stop"), "");
    assert_exits(GPUCLI("ls"), 3, session.daemon.socket_path);
}

static const char *const misuses[][5] = {
    {"unknown command", "frob"},
    {"unknown option '--frob'", "eval", "--frob", "1"},
    {"did you mean 'devices'?", "device"},
    {"did you mean '--explain'?", "eval", "--explian", "1"},
    {"did you mean '--no-header'?", "put", "--noheader", "a", "a.csv"},
    {"put needs NAME PATH...", "put", "a"},
    {"in quotes", "eval", "1", "+"},
    {"ls does not take -o", "ls", "-o", "x"},
    {"-a needs", "eval", "1", "-a"},
    {"-a takes NAME=", "eval", "1", "-a", "x"},
    {"-a takes a flat list", "eval", "1", "-a", "x=[1,]"},
    {"-a takes a flat list", "eval", "1", "-a", "x=[[1]]"},
    {"-a takes a flat list", "eval", "1", "-a", "x=[1 2]"},
    {"-a takes a flat list", "eval", "1", "-a", "x=[9223372036854775808]"},
    {"--repeat takes", "eval", "1", "--repeat", "0"},
    {"unknown format 'xyz'", "get", "a", "-o", "a.xyz"},
};

START_TEST(misuse_exits_with_2_before_any_daemon_is_needed)
{
    const char *const *words = misuses[_i];
    assert_exits(GPUCLI(words[1], words[2], words[3], words[4]), 2, words[0]);
}

START_TEST(help_and_version_need_no_daemon)
{
    assert_contains(GPUCLI("--help").out, "  doctor ");
    assert_contains(GPUCLI("put", "--help").out, "--date-order");
    assert_prints(GPUCLI("--version"), test_format("gpucli %s\n", gpuc_version()));
}

START_TEST(stop_starts_no_daemon)
{
    const char *folder = temp_path("runtime");
    ck_assert_int_eq(mkdir(folder, 0700), 0);
    assert_exits(shell(test_format("env -u GPUC_SOCKET XDG_RUNTIME_DIR=%s $0 stop", folder)), 3,
                 "no daemon");
    ck_assert_int_ne(access(test_format("%s/gpuc/log", folder), F_OK), 0);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("gpucli");
    TCase *served = session_case(suite, "served");
    tcase_add_loop_test(served, a_pipe_gets_csv, 0, sizeof(answers) / sizeof(*answers));
    tcase_add_test(served, a_table_goes_up_from_standard_input_and_comes_back);
    tcase_add_test(served, info_ranges_each_column_without_downloading_it);
    tcase_add_test(served, files_and_values_bind_for_one_request);
    tcase_add_test(served, an_image_goes_through_a_pipeline);
    tcase_add_test(served, run_reads_a_file_as_windows_saves_it);
    tcase_add_test(served, repeat_sends_it_that_many_times_and_check_never);
    tcase_add_test(served, explain_prints_the_plan_and_runs_nothing);
    tcase_add_test(served, a_profile_leaves_the_answer_alone);
    tcase_add_test(served, a_trace_has_a_track_for_each_device);
    tcase_add_test(served, metrics_are_typed_and_labelled);
    tcase_add_test(served, top_gives_a_pipe_one_view_that_leaves_out_its_own_requests);
    tcase_add_test(served, warm_takes_a_device);
    tcase_add_test(served, names_are_listed_and_removed);
    tcase_add_test(served, json_holds_any_value_and_any_failure);
    tcase_add_test(served, failures_exit_with_1_and_print_no_answer);
    tcase_add_test(served, a_full_disk_fails_and_a_reader_that_leaves_does_not);
    tcase_add_test(served, a_script_on_standard_input_runs_until_it_fails);
    tcase_add_test(served, an_if_on_standard_input_takes_an_else_from_a_later_line);
    tcase_add_test(served, stop_ends_the_daemon);
    TCase *alone = tcase_create("alone");
    tcase_set_timeout(alone, 30);
    tcase_add_loop_test(alone, misuse_exits_with_2_before_any_daemon_is_needed, 0,
                        sizeof(misuses) / sizeof(*misuses));
    tcase_add_test(alone, help_and_version_need_no_daemon);
    tcase_add_test(alone, stop_starts_no_daemon);
    suite_add_tcase(suite, alone);
    return suite;
}
