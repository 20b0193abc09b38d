/* Clients write, read, fail, run out of time and cancel each other. Each write that succeeds is
 * told its place in the order. Carrying out just those, in that order, must give every state that
 * any client saw. GPUC_TEST_SOAK sets the number of requests. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "session.h"

enum {
    N_CLIENTS = 6,
    DEFAULT_REQUESTS = 1500,
    N_ROWS = 16, /* of `book`, which is large enough to be written in place */
    MODULUS = 1000003,
};

#define SETUP "book = zeros([16, 2048], i64); version = zeros([], i64); chain = zeros([], i64)"
#define STEP "chain = (chain * 31 + token) % 1000003; version = version + 1"
#define WRITE "book[version % 16] = token; " STEP
/* A write gives the sum from before it, so that it need not copy `book`. */
#define BEFORE "let total = sum(book[:, 0] + book[:, -1]); "
#define REPORT "; version; chain; total"

static const struct action {
    const char *text;
    bool writes;
    gpuc_status status; /* unless it is cut short */
} actions[] = {
    {BEFORE WRITE REPORT, true},
    {BEFORE WRITE REPORT, true},
    {BEFORE "for i in range(4) { book[version % 16] = token + i - 3 }; " STEP REPORT, true},
    {BEFORE "let n = 0" REPORT},
    {BEFORE "let n = 0; for i in range(3) { n = n + book[i, 7] }" REPORT},
    {WRITE "; 1 // (version * 0)", .status = GPUC_E_VALUE},
    {WRITE "; while true { book[0] = book[0] + 1 }", .status = GPUC_E_DEADLINE},
};

struct observation {
    int64_t token; /* 0 for a read */
    int64_t version, chain, total;
};

static struct {
    long n_requests;
    struct observation *observations;
    _Atomic long n_started, n_observed, n_aborted, n_late;
    _Atomic int64_t acknowledged; /* a version that some client has seen */
} soak;

struct client {
    gpuc_connection *conn;
    pthread_t thread;
    unsigned seed;
    gpuc_error err;
};

static int64_t result(struct client *client, gpuc_job *job, size_t index)
{
    gpuc_value *value;
    ck_assert_int_eq(gpuc_job_download(job, index, NULL, &value, &client->err), GPUC_OK);
    int64_t number = *(const int64_t *)value->arrays->data;
    gpuc_value_free(value);
    return number;
}

static void act(struct client *client, int64_t token)
{
    const struct action *action =
        &actions[(size_t)rand_r(&client->seed) % (sizeof(actions) / sizeof(*actions))];
    bool is_timed = action->status == GPUC_E_DEADLINE || rand_r(&client->seed) % 4 == 0;
    gpuc_arg arg = gpuc_arg_int("token", token);
    gpuc_request request = {
        sizeof(request),     .text = action->text,
        .args = &arg,        .n_args = 1,
        .flags = GPUC_FETCH, .timeout_ms = is_timed ? 1 + (uint64_t)rand_r(&client->seed) % 4 : 0};
    int64_t acknowledged = soak.acknowledged;
    gpuc_job *job;
    gpuc_status status = gpuc_run(client->conn, &request, &job, &client->err);
    soak.n_aborted += status == GPUC_E_ABORTED;
    soak.n_late += status == GPUC_E_DEADLINE;
    ck_assert_msg(status == action->status || status == GPUC_E_ABORTED ||
                      (status == GPUC_E_DEADLINE && is_timed),
                  "%s: %s", action->text, status ? client->err.message : "it succeeded");
    if (status != GPUC_OK)
        return;
    struct observation seen = {action->writes ? token : 0, result(client, job, 0),
                               result(client, job, 1), result(client, job, 2)};
    gpuc_job_free(job);
    ck_assert_msg(seen.version >= acknowledged + action->writes, "a request saw a stale version");
    soak.acknowledged = seen.version;
    soak.observations[soak.n_observed++] = seen;
}

static void cancel_any(struct client *client)
{
    gpuc_request_info *requests;
    size_t count;
    ck_assert_int_eq(gpuc_request_list(client->conn, &requests, &count, &client->err), GPUC_OK);
    if (count > 0) {
        uint64_t id = requests[(size_t)rand_r(&client->seed) % count].id;
        gpuc_status status = gpuc_request_cancel(client->conn, id, &client->err);
        ck_assert(status == GPUC_OK || status == GPUC_E_NOT_FOUND);
    }
    gpuc_list_free(requests);
}

static void *serve_as_client(void *context)
{
    struct client *client = context;
    for (long token; (token = ++soak.n_started) <= soak.n_requests;) {
        if (rand_r(&client->seed) % 6 == 0)
            cancel_any(client);
        act(client, token);
    }
    gpuc_error_clear(&client->err);
    return NULL;
}

/* By version, and each write before the reads of it. */
static int compare_observations(const void *left, const void *right)
{
    const struct observation *a = left, *b = right;
    return a->version != b->version ? (a->version > b->version ? 1 : -1) : !a->token - !b->token;
}

static struct observation replay(void)
{
    qsort(soak.observations, (size_t)soak.n_observed, sizeof(*soak.observations),
          compare_observations);
    struct observation state = {0};
    int64_t rows[N_ROWS] = {0};
    for (long i = 0; i < soak.n_observed; i++) {
        const struct observation *seen = &soak.observations[i];
        ck_assert_int_eq(seen->total, state.total);
        if (seen->token) {
            int64_t *row = &rows[state.version++ % N_ROWS];
            state.total += 2 * (seen->token - *row);
            state.chain = (state.chain * 31 + seen->token) % MODULUS;
            *row = seen->token;
        }
        ck_assert_int_eq(seen->version, state.version);
        ck_assert_int_eq(seen->chain, state.chain);
    }
    return state;
}

START_TEST(what_clients_saw_is_one_serial_history)
{
    const char *setting = getenv("GPUC_TEST_SOAK");
    soak.n_requests = setting ? strtol(setting, NULL, 10) : DEFAULT_REQUESTS;
    soak.observations = test_keep(calloc((size_t)soak.n_requests, sizeof(*soak.observations)));
    eval(SETUP);
    struct client clients[N_CLIENTS];
    for (unsigned i = 0; i < N_CLIENTS; i++) {
        clients[i] = (struct client){session_connect(), .seed = i + 1};
        ck_assert_int_eq(pthread_create(&clients[i].thread, NULL, serve_as_client, &clients[i]), 0);
    }
    for (int i = 0; i < N_CLIENTS; i++) {
        pthread_join(clients[i].thread, NULL);
        gpuc_disconnect(clients[i].conn);
    }

    struct observation last = replay();
    printf("%ld writes, %ld reads, %ld cancelled, %ld late\n", last.version,
           soak.n_observed - last.version, soak.n_aborted, soak.n_late);
    ck_assert_uint_gt(counter("replays"), 0);
    assert_eval("version; chain; sum(book) // 1024",
                test_format("%ld; %ld; %ld", last.version, last.chain, last.total));
    ck_assert(last.version > 0 && soak.n_observed > last.version && soak.n_aborted > 0 &&
              soak.n_late > 0);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("soak_serial");
    TCase *tcase = session_case(suite, "soak_serial");
    if (getenv("GPUC_TEST_SOAK"))
        tcase_set_timeout(tcase, 0);
    tcase_add_test(tcase, what_clients_saw_is_one_serial_history);
    return suite;
}
