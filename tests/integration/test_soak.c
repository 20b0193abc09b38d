/* 64 client processes send mixed requests and check every answer, while one after another is
 * killed. The device is small enough to spill all the time. Afterwards the engine must hold what it
 * did before. GPUC_TEST_SOAK sets the number of requests. */
#include <dirent.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spaces.h"

enum {
    N_CLIENTS = 64,
    DEFAULT_REQUESTS = 4000,
    REQUESTS_PER_KILL = 100,
    MAX_LENGTH = 10000, /* of i64, so that some transfers go through shared memory */
    N_SHARED = 4,
};

static _Atomic long *n_answered; /* shared by all processes */

/* Clients cannot use libcheck, so one that finds a fault says so and exits. */
static struct {
    gpuc_connection *conn;
    gpuc_error err;
    char name[16];
    int64_t data[MAX_LENGTH]; /* what the name holds */
    int64_t length;
} client;

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "%s: %s: %s\n", client.name, what, client.err.status ? client.err.message : "");
    _exit(EXIT_FAILURE);
}

static void answered(gpuc_status status, gpuc_status expected, const char *what)
{
    require(status == expected, what);
    gpuc_error_clear(&client.err);
    ++*n_answered;
}

/* In `format`, %1$s is the client's name and %2$ld is `number`. */
static gpuc_job *run(gpuc_status expected, const char *format, long number)
{
    char text[256];
    snprintf(text, sizeof(text), format, client.name, number);
    gpuc_request request = {sizeof(request), .text = text, .flags = GPUC_FETCH};
    gpuc_job *job = NULL;
    answered(gpuc_run(client.conn, &request, &job, &client.err), expected, text);
    return job;
}

static void expect_number(const char *format, long number, int64_t expected)
{
    gpuc_job *job = run(GPUC_OK, format, number);
    gpuc_value *value;
    require(gpuc_job_download(job, 0, NULL, &value, &client.err) == GPUC_OK, format);
    require(*(const int64_t *)value->arrays->data == expected, format);
    gpuc_value_free(value);
    gpuc_job_free(job);
}

static void upload(void)
{
    client.length = 1 + lrand48() % (lrand48() % 4 ? 100 : MAX_LENGTH);
    for (int64_t i = 0; i < client.length; i++)
        client.data[i] = lrand48() % 1000;
    gpuc_array array = {.type = GPUC_I64, .rank = 1, .shape = {client.length}, .data = client.data};
    answered(
        gpuc_put(client.conn, client.name, &(gpuc_value){GPUC_ARRAY, 1, &array}, NULL, &client.err),
        GPUC_OK, "put");
}

static void download(void)
{
    gpuc_value *value;
    answered(gpuc_get(client.conn, client.name, NULL, &value, &client.err), GPUC_OK, "get");
    require(value->arrays->shape[0] == client.length &&
                memcmp(value->arrays->data, client.data, (size_t)client.length * 8) == 0,
            "the download differs");
    gpuc_value_free(value);
}

static void filter(void)
{
    long bound = lrand48() % 1000;
    int64_t total = 0;
    for (int64_t i = 0; i < client.length; i++)
        total += client.data[i] < bound ? client.data[i] + 1 : 0;
    expect_number("let y = %1$s[%1$s < %2$ld]; sum(y) + len(y)", bound, total);
}

static void change_in_a_loop(void)
{
    long at = lrand48() % client.length;
    client.data[at] += 3;
    expect_number("for i in range(3) { %1$s[%2$ld] = %1$s[%2$ld] + i }; %1$s[%2$ld]", at,
                  client.data[at]);
}

static void visit_another_device(void)
{
    long at = lrand48() % client.length;
    expect_number("to(%1$s[%2$ld:], \"mock1\")[0] + 1", at, client.data[at] + 1);
}

static void fail_on_the_device(void)
{
    run(GPUC_E_VALUE, "%1$s = %1$s // (%1$s * %2$ld)", 0);
}

/* Each pair always adds up to 0, if transactions are whole. */
static void trade_with_others(void)
{
    expect_number("let k = len(%1$s); up%2$ld = up%2$ld + k; down%2$ld = down%2$ld - k\n"
                  "sum(up%2$ld + down%2$ld)",
                  lrand48() % N_SHARED, 0);
}

static void watch_others_trade(void)
{
    expect_number("len(%1$s) * 0 + sum(up%2$ld + down%2$ld)", lrand48() % N_SHARED, 0);
}

static void use_a_handle(void)
{
    gpuc_handle handle;
    answered(gpuc_name_open(client.conn, client.name, &handle, &client.err), GPUC_OK, "open");
    const char *name = client.name;
    answered(gpuc_name_remove(client.conn, &name, 1, &client.err), GPUC_OK, "remove");
    answered(gpuc_name_bind(client.conn, name, handle, &client.err), GPUC_OK, "bind");
    gpuc_release(client.conn, handle, NULL);
}

static void sometimes_save(void)
{
    const char *name = client.name;
    if (lrand48() % 8 == 0)
        answered(gpuc_save(client.conn, &name, 1, &client.err), GPUC_OK, "save");
}

static void serve_as_client(int slot, long seed)
{
    static void (*const actions[])(void) = {upload,
                                            download,
                                            filter,
                                            change_in_a_loop,
                                            visit_another_device,
                                            fail_on_the_device,
                                            trade_with_others,
                                            watch_others_trade,
                                            use_a_handle,
                                            sometimes_save};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    srand48(seed);
    /* Its own name, since a request of the client that it replaces may still take effect. */
    snprintf(client.name, sizeof(client.name), "x%d_%ld", slot, seed);
    gpuc_connect_options options = {sizeof(options), .socket_path = session.daemon.socket_path};
    require(gpuc_connect(&options, &client.conn, &client.err) == GPUC_OK, "connect");
    upload();
    for (;;)
        actions[(size_t)lrand48() % (sizeof(actions) / sizeof(*actions))]();
}

static struct slot {
    pid_t pid;
    long seed;
} slots[N_CLIENTS];

static void start_client(int slot)
{
    static long n_started;
    slots[slot] = (struct slot){fork(), ++n_started};
    ck_assert_int_ge(slots[slot].pid, 0);
    if (slots[slot].pid == 0)
        serve_as_client(slot, n_started);
}

static void kill_client(int slot)
{
    kill(slots[slot].pid, SIGKILL);
    ck_assert_msg(program_wait(slots[slot].pid) == 128 + SIGKILL, "a client found a fault");
    gpuc_name_remove(session.conn, ARGS(test_format("x%d_%ld", slot, slots[slot].seed)), 1, NULL);
}

static void soak(long n_requests)
{
    for (int slot = 0; slot < N_CLIENTS; slot++)
        start_client(slot);
    for (long next = *n_answered, end = next + n_requests; next < end;) {
        next += REQUESTS_PER_KILL;
        assert_eventually(*n_answered >= next);
        int slot = (int)(lrand48() % N_CLIENTS);
        kill_client(slot);
        start_client(slot);
    }
    for (int slot = 0; slot < N_CLIENTS; slot++)
        kill_client(slot);
    assert_eventually(counter("connections") == 1);
}

static void remove_all_names(void)
{
    gpuc_value *values;
    size_t count;
    assert_ok(gpuc_name_list(session.conn, &values, &count, &session.err));
    for (size_t i = 0; i < count; i++)
        assert_ok(gpuc_name_remove(session.conn, &values[i].name, 1, &session.err));
    gpuc_list_free(values);
}

static int count_descriptors(pid_t pid)
{
    DIR *folder = opendir(test_format("/proc/%d/fd", pid));
    ck_assert_ptr_nonnull(folder);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

START_TEST(many_dying_clients_get_right_answers_and_leave_nothing)
{
    const char *setting = getenv("GPUC_TEST_SOAK");
    n_answered =
        mmap(NULL, sizeof(*n_answered), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    session_start(
        ARGS("--device", "mock:2", "--memory-limit", "600K", "--state-dir", temp_path("state")));
    pid_t engine = engine_pid();
    int n_descriptors = count_descriptors(engine);
    for (int i = 0; i < N_SHARED; i++)
        eval(test_format("up%d = arange(5); down%d = -arange(5)", i, i));

    soak(setting ? strtol(setting, NULL, 10) : DEFAULT_REQUESTS);
    printf("%ld requests answered, %lu buffers spilled\n", *n_answered, counter("spills"));
    remove_all_names();
    ck_assert_int_eq(engine_pid(), engine);
    const char *const *held = ARGS("bytes_resident", "bytes_spilled", "bytes_host", "bytes_saved",
                                   "buffers", "handles", "names");
    for (; *held; held++)
        ck_assert_msg(counter(*held) == 0, "%s is not back at 0", *held);
    assert_eventually(count_descriptors(engine) == n_descriptors);
    session_stop(); /* where a sanitizer reports what leaked or raced */
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("soak");
    TCase *tcase = tcase_create("soak");
    if (getenv("GPUC_TEST_SOAK"))
        tcase_set_timeout(tcase, 0);
    tcase_add_test(tcase, many_dying_clients_get_right_answers_and_leave_nothing);
    suite_add_tcase(suite, tcase);
    return suite;
}
