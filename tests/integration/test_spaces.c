/* Spaces: what separates them, what they cost, their limits, and the file that configures them. */
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "proto/frame.h"
#include "proto/host.h"
#include "spaces.h"

START_TEST(each_space_has_its_own_names_and_engine)
{
    session_start_mock();
    eval("x = 1");
    pid_t first = engine_pid();
    space_enter("risky");
    assert_fails("x", GPUC_E_NOT_FOUND, "nothing is named 'x'");
    eval("x = 2");
    ck_assert_int_ne(engine_pid(), first);
    ck_assert_str_eq(GPUCLI("eval", "x").out, "1\n");
    ck_assert_str_eq(GPUCLI("--space", "risky", "eval", "x").out, "2\n");
    setenv("GPUC_SPACE", "risky", 1);
    ck_assert_str_eq(GPUCLI("eval", "x").out, "2\n");
    ck_assert_str_eq(GPUCLI("--space", "default", "eval", "x").out, "1\n");
}

START_TEST(the_name_of_a_space_cannot_be_a_path)
{
    session_start_mock();
    gpuc_connection *conn;
    for (const char *const *name = ARGS("..", "a/b", ".hidden", "two words", "é"); *name; name++)
        assert_error(space_connect(*name, &conn), GPUC_E_INVALID, "name of a space");
    space_enter(test_format("%063d", 7));
}

/* With a space for each NUL. */
static const char *engine_command_line(void)
{
    size_t length;
    char *words = file_read(test_format("/proc/%d/cmdline", engine_pid()), &length);
    for (char *end; (end = memchr(words, '\0', length));)
        *end = ' ';
    return words;
}

START_TEST(each_space_has_its_own_folders)
{
    const char *state = temp_path("state"), *cache = temp_path("cache");
    session_start(ARGS("--device", "mock", "--state-dir", state, "--cache-dir", cache));
    assert_contains(engine_command_line(), test_format("--state-dir=%s ", state));
    space_enter("risky");
    assert_contains(engine_command_line(), test_format("=%s/users/%u/risky ", state, geteuid()));
    assert_contains(engine_command_line(), test_format("=%s/users/%u/risky ", cache, geteuid()));
}

START_TEST(the_first_client_gets_the_engine_that_proved_the_devices)
{
    daemon_start(&session.daemon, ARGS("--device", "mock", "--space", "first"));
    space_enter("first");
    const char *log = file_read(session.daemon.log_path, NULL), *start = strstr(log, "mock0: ");
    ck_assert_msg(start && !strstr(start + 1, "mock0: "), "not one engine: %s", log);
}

START_TEST(an_empty_engine_exits_and_one_with_a_name_stays)
{
    session_start(ARGS("--device", "mock", "--engine-idle", "0.05"));
    eval("x = 1");
    space_enter("scratch");
    pid_t scratch = engine_pid();
    test_sleep_ms(200);
    ck_assert_int_eq(engine_pid(), scratch);
    space_enter("other");
    assert_eventually(!process_exists(scratch));
    space_enter(NULL);
    assert_eval("x", "1");
}

START_TEST(a_client_never_meets_an_engine_on_its_way_out)
{
    daemon_start(&session.daemon, ARGS("--device", "mock", "--engine-idle", "0.001"));
    for (int i = 0; i < 40; i++) {
        space_enter(NULL);
        assert_eval("1 + 1", "2");
        gpuc_disconnect(session.conn);
        session.conn = NULL;
        test_sleep_ms(i % 4);
    }
}

START_TEST(a_user_has_a_limited_number_of_spaces)
{
    session_start(ARGS("--device", "mock", "--max-spaces", "2"));
    eval("x = 1");
    space_enter("second");
    gpuc_connection *third;
    assert_error(space_connect("third", &third), GPUC_E_LIMIT, "max-spaces");
    space_enter(NULL);
    assert_eventually(space_connect("third", &third) == GPUC_OK);
    gpuc_disconnect(third);
    assert_eval("x", "1");
}

START_TEST(a_user_has_a_limited_number_of_connections)
{
    session_start(ARGS("--device", "mock", "--max-connections", "3"));
    gpuc_connection *second = session_connect(), *third, *fourth;
    assert_eventually(space_connect("other", &third) == GPUC_OK);
    assert_error(space_connect(NULL, &fourth), GPUC_E_LIMIT, "max-connections");
    gpuc_disconnect(third);
    assert_eventually(space_connect(NULL, &fourth) == GPUC_OK);
    gpuc_disconnect(second);
    gpuc_disconnect(fourth);
}

START_TEST(half_a_greeting_holds_nobody_up)
{
    session_start_mock();
    struct greeting greeting = {GREETING_MAGIC, PROTOCOL_VERSION};
    int slow = host_connect(session.daemon.socket_path);
    ck_assert_int_eq(write(slow, &greeting, 6), 6);
    space_enter(NULL);
    ck_assert_int_eq(write(slow, (char *)&greeting + 6, sizeof(greeting) - 6),
                     sizeof(greeting) - 6);
    struct frame_header welcome;
    ck_assert_int_eq(read(slow, &welcome, sizeof(welcome)), sizeof(welcome));
    ck_assert_uint_eq(welcome.size_bytes, 0);
    close(slow);
}

static long resident_kib(pid_t pid)
{
    const char *status = file_read(test_format("/proc/%d/status", pid), NULL);
    return strtol(strstr(status, "VmRSS:") + strlen("VmRSS:"), NULL, 10);
}

START_TEST(a_thousand_idle_connections_cost_under_64_mib)
{
    static gpuc_connection *conns[1000];
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    session_start_mock();
    long before_kib = resident_kib(session.daemon.pid) + resident_kib(engine_pid());
    for (int i = 0; i < 1000; i++)
        conns[i] = session_connect();
    ck_assert_uint_eq(counter("connections"), 1001);
    ck_assert_int_lt(resident_kib(session.daemon.pid) + resident_kib(engine_pid()) - before_kib,
                     64 << 10);
    for (int i = 0; i < 1000; i++)
        gpuc_disconnect(conns[i]);
    assert_eventually(counter("connections") == 1);
}

static uint64_t memory_limit(size_t n_expected_devices)
{
    gpuc_device *devices;
    size_t n_devices;
    assert_ok(gpuc_device_list(session.conn, &devices, &n_devices, &session.err));
    ck_assert_uint_eq(n_devices, n_expected_devices);
    uint64_t limit_bytes = devices->limit_bytes;
    gpuc_list_free(devices);
    return limit_bytes;
}

START_TEST(flags_win_over_the_file_and_a_shared_space_over_both)
{
    const char *text =
        test_format("# comment\n[daemon]\ndevice = mock:3\n  memory-limit = 1M ; so\n"
                    "[space team]\ngroup = %u\nmemory-limit = 2M",
                    getegid());
    session_start(ARGS("--device", "mock", "--config", config_file(text)));
    ck_assert_uint_eq(memory_limit(1), 1 << 20);
    space_enter("team");
    ck_assert_uint_eq(memory_limit(1), 2 << 20);
}

START_TEST(a_comment_may_follow_a_value)
{
    const char *text = test_format("[daemon] # all\nmemory-limit = 1MiB  # per space\n"
                                   "state-dir = %s\t# kept\n[space team] # ours\n"
                                   "group = %u #us\nmemory-limit = 2M\t#more ; yet\n",
                                   temp_path("run#1 #2"), getegid());
    session_start(ARGS("--device", "mock", "--config", config_file(text)));
    ck_assert_uint_eq(memory_limit(1), 1 << 20);
    ck_assert_int_eq(access(temp_path("run#1 #2"), F_OK), 0);
    space_enter("team");
    ck_assert_uint_eq(memory_limit(1), 2 << 20);
}

static const struct {
    const char *text, *error;
} bad_files[] = {
    {"[daemon]\n\ncolour = red\n", ":3: there is no setting 'colour'"},
    {"memory_limit = 1G\n", ":1: there is no setting 'memory_limit'; did you mean 'memory-limit'?"},
    {"memory-limit = lots\n", ":1: memory-limit takes a size such as 512M, not 'lots'"},
    {"\nmulti-user = maybe\n", ":2: multi-user takes yes or no"},
    {"device = mock\nnonsense\ncolour = red\n", ":2: expected KEY = VALUE"},
    {"[demon]\n", ":1: [demon] is neither"},
    {"[daemon\n", ":1: the heading has no ']'"},
    {"detach = yes\n", ":1: there is no setting 'detach'"},
    {"state-dir = here\n", ":1: state-dir takes an absolute path"},
    {"kernel-group = no such group\n", ":1: kernel-group takes the name or number of a group"},
    {"\n[space team]\nreaders = 5\n", ":2: the space 'team' needs a group"},
    {"[space a]\ngroup = 5\n[space a]\n", ":3: the space 'a' is declared twice"},
    {"[space a]\ngroup = 5\nmax-spaces = 2\n", ":3: max-spaces belongs under [daemon]"},
    {"[space ../a]\n", ":1: the name of a space"},
    {"[space default]\n", ":1: the space 'default' is each user's own"},
};

static void assert_refused(const char *path, const char *error)
{
    struct outcome outcome = program_run(ARGS(gpucd_path, "--config", path), NULL);
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, test_format("%s%s", path, error));
}

START_TEST(an_error_in_the_file_names_its_line)
{
    for (size_t i = 0; i < sizeof(bad_files) / sizeof(*bad_files); i++)
        assert_refused(config_file(bad_files[i].text), bad_files[i].error);
    assert_refused(config_file(test_format("\nsocket = /%09999d\n", 0)), ":2: a line has at most");
    assert_refused(temp_path("absent"), ": No such file");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("spaces");
    TCase *tcase = tcase_create("spaces");
    tcase_add_checked_fixture(tcase, NULL, session_stop);
    tcase_add_test(tcase, each_space_has_its_own_names_and_engine);
    tcase_add_test(tcase, the_name_of_a_space_cannot_be_a_path);
    tcase_add_test(tcase, each_space_has_its_own_folders);
    tcase_add_test(tcase, the_first_client_gets_the_engine_that_proved_the_devices);
    tcase_add_test(tcase, an_empty_engine_exits_and_one_with_a_name_stays);
    tcase_add_test(tcase, a_client_never_meets_an_engine_on_its_way_out);
    tcase_add_test(tcase, a_user_has_a_limited_number_of_spaces);
    tcase_add_test(tcase, a_user_has_a_limited_number_of_connections);
    tcase_add_test(tcase, half_a_greeting_holds_nobody_up);
    tcase_add_test(tcase, a_thousand_idle_connections_cost_under_64_mib);
    tcase_add_test(tcase, a_comment_may_follow_a_value);
    tcase_add_test(tcase, flags_win_over_the_file_and_a_shared_space_over_both);
    tcase_add_test(tcase, an_error_in_the_file_names_its_line);
    suite_add_tcase(suite, tcase);
    return suite;
}
