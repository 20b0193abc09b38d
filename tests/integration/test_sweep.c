/* Fails each allocation of an engine, and each call of its mock devices, in turn. The request must
 * give its right answer or an error, change no name if it fails, and succeed when sent again. The
 * linker sends the engine's calls through the wrappers here; libgpuc's are left alone. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "device/mock/fault.h"
#include "embedded.h"
#include "session.h"

/* The call that takes this from 1 to 0 fails. */
static _Atomic long countdown;
static _Thread_local bool is_client;

static bool is_due(void)
{
    return !is_client && countdown > 0 && atomic_fetch_sub(&countdown, 1) == 1;
}

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*): the linker chooses these names
#define WRAP(type, name, failure, parameters, arguments)       \
    type __real_##name parameters;                             \
    type __wrap_##name parameters;                             \
    type __wrap_##name parameters                              \
    {                                                          \
        return is_due() ? (failure) : __real_##name arguments; \
    }

WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *old, size_t size), (old, size))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(enum status, fault_on_allocate, FAIL(err, E_MEMORY, "injected"),
     (struct mock_fault * fault, struct error *err), (fault, err))
WRAP(enum status, fault_on_step, FAIL(err, E_DEVICE, "injected"),
     (struct mock_fault * fault, struct error *err), (fault, err))
WRAP(enum status, fault_on_transfer, FAIL(err, E_DEVICE, "injected"),
     (const struct mock_fault *fault, struct error *err), (fault, err))
// NOLINTEND(*-reserved-identifier,cert-dcl*)

struct scenario {
    const char *setup;
    const char *text; /* the request, unless there is a `call` */
    gpuc_status (*call)(void);
    const char *probe, *before, *after; /* a pipeline, and what it gives around the request */
    const char *crowding;               /* a second setup, which spills the first */
    bool has_saved_files;
};

static gpuc_status upload_table(void)
{
    static const int32_t codes[20000] = {1};
    static const uint8_t validity[sizeof(codes) / sizeof(*codes) / 8] = {1};
    gpuc_array column = {"s",
                         GPUC_STR,
                         1,
                         {20000},
                         codes,
                         validity,
                         .dictionary = {2, (const int64_t[]){0, 1, 2}, "ab"}};
    return gpuc_put(session.conn, "x", &(gpuc_value){GPUC_TABLE, 1, &column}, NULL, &session.err);
}

/* Its dictionary is too large for the host. */
static gpuc_status upload_long_text(void)
{
    static const char bytes[70000] = "ba";
    gpuc_array texts = {NULL,
                        GPUC_STR,
                        1,
                        {3},
                        .dictionary = {3, (const int64_t[]){0, 1, 2, sizeof(bytes)}, bytes}};
    return gpuc_put(session.conn, "x", &(gpuc_value){GPUC_ARRAY, 1, &texts}, NULL, &session.err);
}

static gpuc_status download_and_list(void)
{
    gpuc_value *values;
    size_t count;
    gpuc_status status = gpuc_get(session.conn, "x", NULL, &values, &session.err);
    if (status != GPUC_OK)
        return status;
    ck_assert_int_eq(((const int64_t *)values->arrays->data)[1], 8998);
    gpuc_value_free(values);
    status = gpuc_name_list(session.conn, &values, &count, &session.err);
    if (status == GPUC_OK)
        gpuc_list_free(values);
    return status;
}

static gpuc_status save(void)
{
    return gpuc_save(session.conn, ARGS("x", "f"), 2, &session.err);
}

static gpuc_status upload_model(void)
{
    gpuc_array weight = {"w", GPUC_BOOL, 1, {2}, (const uint8_t[]){1, 0}};
    gpuc_value model = {GPUC_MODEL, 1, &weight,
                        .source = "fn two() { tolist(array(1) + 1) } fn m() { w * two() }"};
    return gpuc_put(session.conn, "x", &model, NULL, &session.err);
}

static gpuc_status reconnect(void)
{
    gpuc_disconnect(session.conn);
    return embedded_connect(&session.conn, &session.err);
}

#define ROWS "t = table(k=array([\"b\", null, \"b\"]), v=array([1, 2, 4]))"

static const struct scenario scenarios[] = {
    {"x = 1", .call = reconnect, "x", "1", "1"},
    {"x = arange(3); y = 0", "x = x // array([1, 1, 2]); y = sum(x[x > 0])", NULL, "x; y",
     "[0, 1, 2]; 0", "[0, 1, 1]; 2"},
    {"x = arange(2)", "fn f(a) { a * 2 }; for i in range(3) { x[0] = f(x[1]) + i }", NULL, "x",
     "[0, 1]", "[4, 1]"},
    {"x = arange(2)", "x = concatenate([x, to(to(x, \"mock1\") + 1, \"mock0\")])", NULL, "x",
     "[0, 1]", "[0, 1, 1, 2]"},
    {"x = zeros([32768], i64)", "x[1] = 5; x[[2, 0]] = 6", NULL, "x[:3]", "[0, 0, 0]", "[6, 5, 6]"},
    {ROWS, "t = group_by(t.k, v=sum(t.v))", NULL, "t.v", "[1, 2, 4]", "[5, 2]"},
    {ROWS, "t = sort(join(t, t, on=\"k\"), by=\"v\", descending=true)", NULL, "t.v", "[1, 2, 4]",
     "[4, 4, 1, 1]"},
    {"s = cast(array([21, 3, 21]), str)",
     "s = concatenate([sort(s)[:1], join(table(s=s), table(s=[\"3\"]), on=\"s\").s])", NULL, "s",
     "[\"21\", \"3\", \"21\"]", "[\"21\", \"3\"]"},
    {"x = array([1e30, 0.5], decimal(38, 1))", "x = group_by(x=x * 1.5, s=sum(x)).s", NULL, "x[0]",
     "1000000000000000000000000000000.0", "0.5"},
    {"w = ones([2, 2])", "w = grad(sum(w @ w), w); topk(w[0], 1)", NULL, "w[0]", "[1, 1]",
     "[4, 4]"},
    {"x = table(s=array([\"c\"]))", .call = upload_table, "x.s[0]", "\"c\"", "\"b\""},
    {"x = array([\"c\"])", .call = upload_long_text, "x[0]", "\"c\"", "\"b\""},
    {"fn x() { 0 }", .call = upload_model, "x()", "0", "[2, 0]"},
    {"x = arange(9000)[::-1]; fn f(a) { a }", .call = download_and_list, "x[0]", "8999", "8999"},
    {"x = array([\"a\", null]); fn f(a) { a }", .call = save, "x", "[\"a\", null]",
     "[\"a\", null]"},
    {"x = full([70000], 7, dtype=i64); y = 0", "y = x[:2] + 1", NULL, "y", "0", "[8, 8]",
     .crowding = "z = zeros([70000], dtype=i64)"},
    {"x = 0", "x = len(people.name[people.score > 1]) + grid[1, 0]", NULL, "x", "0", "5",
     .has_saved_files = true},
};

static void start(const struct scenario *scenario)
{
    if (scenario->has_saved_files)
        program_run(
            ARGS("cp", "-R", source_path("tests/fixtures/version-1/saved"), embedded_folder()),
            NULL);
    embedded_start();
    assert_ok(embedded_connect(&session.conn, &session.err));
    eval(scenario->setup);
    if (scenario->crowding)
        eval(scenario->crowding);
}

static gpuc_status attempt(const struct scenario *scenario)
{
    return scenario->call ? scenario->call() : eval_status(scenario->text);
}

/* If it was the reply that there was no memory for, the connection ends instead, and then a client
 * cannot tell whether its request was carried out. */
static void recover(const struct scenario *scenario)
{
    bool was_cut_off = !session.conn || gpuc_sync(session.conn, NULL) != GPUC_OK;
    assert_ok(reconnect());
    if (was_cut_off && strcmp(eval(scenario->probe), scenario->before) != 0)
        return;
    assert_eval(scenario->probe, scenario->before);
    assert_ok(attempt(scenario));
}

/* Gives whether the request made that many calls. */
static bool fail_call(const struct scenario *scenario, long number)
{
    start(scenario);
    countdown = number;
    gpuc_status status = attempt(scenario);
    bool has_struck = atomic_exchange(&countdown, 0) <= 0;
    if (status != GPUC_OK) {
        ck_assert_msg(has_struck && status != GPUC_E_INTERNAL, "call %ld: %.500s", number,
                      session.err.message);
        recover(scenario);
    }
    assert_eval(scenario->probe, scenario->after);
    session_stop();
    embedded_stop();
    return has_struck;
}

START_TEST(any_call_may_fail)
{
    is_client = true;
    long number = 1;
    while (fail_call(&scenarios[_i], number))
        number++;
    ck_assert_int_gt(number, 2);
    printf("scenario %d: %ld calls failed in turn\n", _i, number - 1);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("sweep");
    TCase *tcase = tcase_create("sweep");
    tcase_add_loop_test(tcase, any_call_may_fail, 0, ARRAY_LEN(scenarios));
    suite_add_tcase(suite, tcase);
    return suite;
}
