/* The functions of gpuc.h, as a program written against the release calls them. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

#define TRANSFER(...) (&(gpuc_transfer_options){.size = sizeof(gpuc_transfer_options), __VA_ARGS__})
#define ARRAY(...) (&(gpuc_value){GPUC_ARRAY, 1, &(gpuc_array){__VA_ARGS__}})

static gpuc_handle upload_three(void)
{
    gpuc_handle handle;
    const int32_t data[] = {1, 2, 3};
    assert_ok(gpuc_upload(conn, ARRAY(.type = GPUC_I32, .rank = 1, .shape = {3}, .data = data),
                          NULL, &handle, &err));
    return handle;
}

static void assert_handle(gpuc_handle handle, const char *expected)
{
    gpuc_value *value;
    assert_ok(gpuc_download(conn, handle, NULL, &value, &err));
    assert_value(value, expected);
}

static void assert_result(const gpuc_request *request, const char *expected)
{
    gpuc_job *job;
    gpuc_value *value;
    assert_ok(gpuc_run(conn, request, &job, &err));
    ck_assert_uint_eq(gpuc_job_count(job), 1);
    assert_ok(gpuc_job_download(job, 0, NULL, &value, &err));
    gpuc_job_free(job);
    assert_value(value, expected);
}

START_TEST(types_and_statuses_keep_their_names)
{
    const char *types[] = {"bool", "i8",  "i16",  "i32", "i64", "u8",   "u16",       "u32",
                           "u64",  "f16", "bf16", "f32", "f64", "date", "timestamp", "str"};
    const size_t sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 4, 8, 4};
    for (size_t i = 0; i < COUNT(types); i++) {
        gpuc_type type = (gpuc_type)(GPUC_BOOL + i);
        ck_assert_str_eq(gpuc_type_name(type), types[i]);
        ck_assert_int_eq(gpuc_type_from_name(types[i]), type);
        ck_assert_uint_eq(gpuc_type_size(type), sizes[i]);
    }
    ck_assert_int_eq(gpuc_type_from_name("no type"), GPUC_TYPE_NONE);
    ck_assert_uint_eq(gpuc_type_size(GPUC_TYPE_NONE), 0);

    const char *statuses[] = {"ok",       "invalid",   "syntax",    "type",        "shape",
                              "range",    "value",     "not_found", "handle",      "memory",
                              "limit",    "compile",   "device",    "device_lost", "unsupported",
                              "protocol", "no_daemon", "timeout",   "cancelled",   "permission",
                              "io",       "internal"};
    for (size_t i = 0; i < COUNT(statuses); i++)
        ck_assert_str_eq(gpuc_status_name((gpuc_status)i), statuses[i]);
    ck_assert_int_ge(strspn(gpuc_version(), "0123456789."), strlen("0.1.0"));
    ck_assert_int_eq(gpuc_array_count(&(gpuc_array){.rank = 2, .shape = {2, 3}}), 6);
    ck_assert_int_eq(gpuc_array_count(&(gpuc_array){.rank = 0}), 1);
}
END_TEST

START_TEST(connections_choose_a_space_and_a_device)
{
    daemon_start();
    assert_answer("x = 1", "nothing");
    gpuc_connection *other;
    gpuc_connect_options options = {sizeof(options), NULL, "other", "mock1", GPUC_NO_START};
    assert_ok(gpuc_connect(&options, &other, &err));
    ck_assert_str_eq(gpuc_socket_path(other), gpuc_socket_path(conn));
    assert_status(gpuc_run(other, REQUEST(.text = "x"), NULL, &err), GPUC_E_NOT_FOUND);
    gpuc_job *job;
    assert_ok(gpuc_run(other, REQUEST(.text = "zeros(2)"), &job, &err));
    ck_assert_str_eq(gpuc_job_describe(job, 0)->device, "mock1");
    gpuc_disconnect(other);

    daemon_stop();
    assert_status(gpuc_connect(&options, &other, &err), GPUC_E_NO_DAEMON);
    ck_assert_ptr_null(other);
    ck_assert(err.status == GPUC_OK && !err.message);
    gpuc_disconnect(NULL);
    gpuc_value_free(NULL);
    gpuc_list_free(NULL);
    gpuc_job_free(NULL);
}
END_TEST

START_TEST(every_type_comes_back_as_it_went)
{
    daemon_start();
    const uint64_t data[] = {0x0001010000010001, 0x3ff0000000000000, 0x7fffffff12345678, 4};
    for (gpuc_type type = GPUC_BOOL; type < GPUC_STR; type++) {
        gpuc_value *value;
        assert_ok(gpuc_put(conn, "x", ARRAY(.type = type, .rank = 2, .shape = {2, 2}, .data = data),
                           NULL, &err));
        assert_ok(gpuc_get(conn, "x", NULL, &value, &err));
        const gpuc_array *array = value->arrays;
        ck_assert(value->kind == GPUC_ARRAY && value->n_arrays == 1 && array->type == type);
        ck_assert(array->rank == 2 && array->shape[0] == 2 && array->shape[1] == 2);
        ck_assert(!array->name && !array->validity);
        ck_assert_mem_eq(array->data, data, 4 * gpuc_type_size(type));
        gpuc_value_free(value);
    }
}
END_TEST

START_TEST(tables_carry_nulls_and_strings)
{
    daemon_start();
    const int32_t codes[] = {0, 1, 2};
    const double fares[] = {1.5, 0, -2};
    const int64_t offsets[] = {0, 4, 7, 11};
    const uint8_t validity = 0x5 << 2;
    gpuc_array columns[] = {
        {"fruit", GPUC_STR, 1, {3}, codes, .dictionary = {3, offsets, "pearfigpear"}},
        {"fare", GPUC_F64, 1, {3}, fares, &validity, 2},
    };
    assert_ok(gpuc_put(conn, "t", &(gpuc_value){GPUC_TABLE, 2, columns}, NULL, &err));
    gpuc_value *value;
    assert_ok(gpuc_get(conn, "t", NULL, &value, &err));
    const gpuc_dictionary *dictionary = &value->arrays[0].dictionary;
    ck_assert(dictionary->count == 2 && dictionary->offsets[1] == 3 && dictionary->offsets[2] == 7);
    ck_assert_mem_eq(dictionary->bytes, "figpear", 7);
    ck_assert(value->arrays[1].nullable && value->arrays[1].validity_offset == 0);
    assert_value(value, "{fruit: str[3] \"pear\" \"fig\" \"pear\", fare: f64[3] 1.5 null -2}");
    assert_ok(gpuc_get(conn, "t", TRANSFER(.first_row = -2, .n_rows = 1), &value, &err));
    assert_value(value, "{fruit: str[1] \"fig\", fare: f64[1] null}");
}
END_TEST

static bool note_progress(void *context, uint64_t done_bytes, uint64_t total_bytes)
{
    ck_assert_uint_le(done_bytes, total_bytes);
    return ++*(int *)context > 0;
}

START_TEST(large_transfers_use_buffers_and_report_progress)
{
    daemon_start();
    enum {
        SIZE = 16 << 20
    };
    void *memory;
    assert_ok(gpuc_buffer_new(conn, SIZE, &memory, &err));
    uint8_t *shared = memory, *own = malloc(SIZE);
    ck_assert(own && (uintptr_t)shared % 4096 == 0 && shared[SIZE - 1] == 0);
    for (size_t i = 0; i < SIZE; i++)
        own[i] = i % 251;
    int n_calls = 0;
    gpuc_transfer_options options = {sizeof(options), note_progress, &n_calls, "mock1"};
    gpuc_value *big = ARRAY(.type = GPUC_U8, .rank = 1, .shape = {SIZE}, .data = own), *value;
    assert_ok(gpuc_put(conn, "big", big, &options, &err));
    ck_assert_int_gt(n_calls, 0);
    assert_ok(gpuc_get(conn, "big", TRANSFER(.into = shared, .into_bytes = SIZE), &value, &err));
    ck_assert_str_eq(value->device, "mock1");
    ck_assert(value->arrays[0].data == shared && memcmp(shared, own, SIZE) == 0);
    gpuc_value_free(value);

    n_calls = -1; /* so that the first call gives false */
    assert_status(gpuc_put(conn, "cut", big, &options, &err), GPUC_E_CANCELLED);
    assert_answer("cut", "error not_found");
    free(own);
    gpuc_buffer_free(conn, shared);
    gpuc_buffer_free(conn, NULL);
}
END_TEST

START_TEST(handles_move_and_end)
{
    daemon_start();
    gpuc_handle handle = upload_three(), moved;
    assert_status(gpuc_move(conn, handle, "nowhere", &moved, &err), GPUC_E_NOT_FOUND);
    assert_ok(gpuc_move(conn, handle, "mock1", &moved, &err));
    gpuc_value *value;
    assert_status(gpuc_describe(conn, handle, &value, &err), GPUC_E_HANDLE);
    assert_ok(gpuc_describe(conn, moved, &value, &err));
    ck_assert_str_eq(value->device, "mock1");
    ck_assert_str_eq(value->signature, "");
    ck_assert(!value->name && value->size_bytes > 0);
    assert_value(value, "i32[3]");
    assert_handle(moved, "i32[3] 1 2 3");
    assert_ok(gpuc_release(conn, moved, &err));
    assert_ok(gpuc_release(conn, 0, &err));
    assert_ok(gpuc_flush(conn, &err));
    assert_status(gpuc_download(conn, moved, NULL, &value, &err), GPUC_E_HANDLE);
    ck_assert_ptr_null(value);
}
END_TEST

START_TEST(names_are_bound_saved_listed_and_removed)
{
    daemon_start();
    const char *names[] = {"a", "b", "absent"};
    gpuc_handle handle = upload_three();
    assert_ok(gpuc_name_bind(conn, "b", handle, &err));
    assert_ok(gpuc_name_bind(conn, "a", handle, &err));
    assert_status(gpuc_name_bind(conn, "9 lives", handle, &err), GPUC_E_INVALID);
    assert_status(gpuc_save(conn, names, 3, &err), GPUC_E_NOT_FOUND);
    assert_ok(gpuc_save(conn, names, 2, &err));
    assert_ok(gpuc_name_open(conn, "b", &handle, &err));
    assert_answer("b = b * 2; fn c(x) { x }", "nothing");
    assert_handle(handle, "i32[3] 1 2 3");

    gpuc_value *values;
    size_t n_values;
    assert_ok(gpuc_name_list(conn, &values, &n_values, &err));
    ck_assert_uint_eq(n_values, 3);
    ck_assert(!strcmp(values[0].name, "a") && values[0].saved == GPUC_SAVED);
    ck_assert(!strcmp(values[1].name, "b") && values[1].saved == GPUC_CHANGED);
    ck_assert(values[2].kind == GPUC_PIPELINE && values[2].saved == GPUC_UNSAVED);
    gpuc_list_free(values);

    assert_status(gpuc_name_remove(conn, names, 3, &err), GPUC_E_NOT_FOUND);
    assert_ok(gpuc_name_remove(conn, names, 1, &err));
    daemon_stop();
    daemon_start();
    assert_status(gpuc_name_describe(conn, "a", &values, &err), GPUC_E_NOT_FOUND);
    assert_ok(gpuc_name_describe(conn, "b", &values, &err));
    ck_assert_str_eq(values->name, "b");
    assert_value(values, "i32[3]");
    assert_answer("b", "i32[3] 1 2 3");
}
END_TEST

START_TEST(requests_take_every_kind_of_argument)
{
    daemon_start();
    gpuc_handle x = upload_three(), handle;
    const int64_t shape[] = {1, 2};
    gpuc_arg full[] = {gpuc_arg_ints(NULL, shape, 2), gpuc_arg_uint(NULL, UINT64_MAX),
                       gpuc_arg_string("dtype", "u64")};
    assert_result(REQUEST(.function = "full", .args = full, .n_args = 3),
                  "u64[1,2] 18446744073709551615 18446744073709551615");
    gpuc_arg sum[] = {gpuc_arg_handle(NULL, x), gpuc_arg_null("axis"),
                      gpuc_arg_bool("keepdims", true), gpuc_arg_int("initial", -10)};
    assert_result(REQUEST(.function = "sum", .args = sum, .n_args = 4, .flags = GPUC_FETCH),
                  "i64[1] -4");

    /* Programs also fill in arguments by hand. */
    gpuc_arg bound[] = {{"x", GPUC_ARG_HANDLE, {.handle = x}}, gpuc_arg_float("k", 0.5)};
    assert_status(gpuc_prepare(conn, "x * )", &handle, &err), GPUC_E_SYNTAX);
    assert_ok(gpuc_prepare(conn, "x * k", &handle, &err));
    assert_result(REQUEST(.handle = handle, .args = bound, .n_args = 2), "f64[3] 0.5 1 1.5");
    assert_answer("fn shift(x, k) { x + k }", "nothing");
    assert_ok(gpuc_name_open(conn, "shift", &handle, &err));
    assert_result(REQUEST(.handle = handle, .args = bound, .n_args = 2), "f64[3] 1.5 2.5 3.5");
}
END_TEST

START_TEST(queued_requests_chain_and_fail_at_sync)
{
    daemon_start();
    gpuc_handle results[2], quotient;
    assert_ok(gpuc_queue(conn, REQUEST(.text = "[6, 8], [2, 0]"), results, 2, &err));
    assert_ok(gpuc_sync(conn, &err));
    gpuc_arg args[] = {gpuc_arg_handle(NULL, results[0]), gpuc_arg_handle(NULL, results[1])};
    assert_result(REQUEST(.function = "add", .args = args, .n_args = 2), "i64[2] 8 8");
    assert_ok(gpuc_queue(conn, REQUEST(.function = "floor_divide", .args = args, .n_args = 2),
                         &quotient, 1, &err));
    assert_status(gpuc_sync(conn, &err), GPUC_E_VALUE);
    assert_ok(gpuc_sync(conn, &err));
    gpuc_value *value;
    assert_status(gpuc_download(conn, quotient, NULL, &value, &err), GPUC_E_VALUE);
}
END_TEST

START_TEST(jobs_are_polled_and_own_their_results)
{
    daemon_start();
    gpuc_job *job;
    assert_ok(gpuc_submit(conn, REQUEST(.text = "arange(3), 7", .device = "mock1"), &job, &err));
    while (!gpuc_job_done(job)) {
        ck_assert_int_eq(poll(&(struct pollfd){gpuc_descriptor(conn), POLLIN}, 1, -1), 1);
        gpuc_status status = gpuc_job_wait(job, 0, NULL);
        ck_assert_int_eq(status, gpuc_job_done(job) ? GPUC_OK : GPUC_E_TIMEOUT);
    }
    assert_ok(gpuc_job_wait(job, -1, &err));
    ck_assert_uint_eq(gpuc_job_count(job), 2);
    ck_assert_str_eq(gpuc_job_describe(job, 0)->device, "mock1");
    ck_assert_ptr_null(gpuc_job_describe(job, 2));
    ck_assert_str_eq(gpuc_job_plan(job), "");
    gpuc_handle taken = gpuc_job_take(job, 0);
    ck_assert_uint_eq(gpuc_job_take(job, 0), 0);
    gpuc_job_free(job);
    assert_handle(taken, "i64[3] 0 1 2");
}
END_TEST

START_TEST(flags_check_explain_and_profile)
{
    daemon_start();
    assert_answer("x = arange(100)", "nothing");
    const char *text = "y = sum(x * x)";
    gpuc_job *job;
    assert_ok(gpuc_run(conn, REQUEST(.text = text, .flags = GPUC_CHECK), NULL, &err));
    assert_ok(gpuc_run(conn, REQUEST(.text = text, .flags = GPUC_EXPLAIN), &job, &err));
    ck_assert_str_ne(gpuc_job_plan(job), "");
    gpuc_job_free(job);
    assert_answer("y", "error not_found");

    assert_ok(gpuc_run(conn, REQUEST(.text = text, .flags = GPUC_PROFILE), &job, &err));
    size_t n_steps;
    const gpuc_step *steps = gpuc_job_steps(job, &n_steps);
    ck_assert_uint_gt(n_steps, 0);
    for (size_t i = 0; i < n_steps; i++) {
        ck_assert(*steps[i].description && steps[i].start_ns > 0);
        ck_assert_str_eq(steps[i].device, "mock0");
    }
    gpuc_job_free(job);
    assert_answer("y", "i64[] 328350");
}
END_TEST

START_TEST(devices_and_counters_are_listed)
{
    daemon_start();
    upload_three();
    gpuc_device *devices;
    size_t count;
    assert_ok(gpuc_device_list(conn, &devices, &count, &err));
    ck_assert_uint_eq(count, 2);
    for (size_t i = 0; i < count; i++) {
        ck_assert_str_eq(devices[i].name, i ? "mock1" : "mock0");
        ck_assert_str_eq(devices[i].kind, "mock");
        ck_assert(*devices[i].model && *devices[i].driver && devices[i].compute_units > 0);
        ck_assert(devices[i].limit_bytes > 0 && devices[i].limit_bytes <= devices[i].memory_bytes);
    }
    ck_assert_uint_gt(devices[0].resident_bytes, devices[1].resident_bytes);
    gpuc_list_free(devices);

    gpuc_counter *counters;
    uint64_t n_handles = 0;
    assert_ok(gpuc_counter_list(conn, &counters, &count, &err));
    for (size_t i = 0; i < count; i++)
        n_handles += strcmp(counters[i].name, "handles") ? 0 : counters[i].value;
    ck_assert_uint_eq(n_handles, 1);
    gpuc_list_free(counters);
}
END_TEST

START_TEST(the_mock_refuses_kernels_and_tuning)
{
    daemon_start();
    assert_status(gpuc_kernel_register(conn, "kernel void k() {}", NULL, NULL, NULL, &err),
                  GPUC_E_UNSUPPORTED);
    gpuc_tuning *tuning;
    assert_ok(gpuc_tuning_get(conn, "mock1", &tuning, &err));
    ck_assert_str_eq(tuning->device, "mock1");
    ck_assert_str_eq(tuning->problem, "");
    gpuc_list_free(tuning);
    assert_status(gpuc_tuning_set(conn, NULL, &(gpuc_setting){"absent", 1}, 1, 0, &err),
                  GPUC_E_UNSUPPORTED);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, types_and_statuses_keep_their_names);
    tcase_add_test(tests, connections_choose_a_space_and_a_device);
    tcase_add_test(tests, every_type_comes_back_as_it_went);
    tcase_add_test(tests, tables_carry_nulls_and_strings);
    tcase_add_test(tests, large_transfers_use_buffers_and_report_progress);
    tcase_add_test(tests, handles_move_and_end);
    tcase_add_test(tests, names_are_bound_saved_listed_and_removed);
    tcase_add_test(tests, requests_take_every_kind_of_argument);
    tcase_add_test(tests, queued_requests_chain_and_fail_at_sync);
    tcase_add_test(tests, jobs_are_polled_and_own_their_results);
    tcase_add_test(tests, flags_check_explain_and_profile);
    tcase_add_test(tests, devices_and_counters_are_listed);
    tcase_add_test(tests, the_mock_refuses_kernels_and_tuning);
}
