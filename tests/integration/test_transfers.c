/* What is uploaded comes back the same, by every route, and a transfer that fails leaves nothing.
 */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "session.h"

enum {
    KIB = 1 << 10,
    MIB = 1 << 20,
};

static void fill(uint8_t *bytes, size_t size_bytes)
{
    uint64_t state = size_bytes;
    for (size_t i = 0; i < size_bytes; i += sizeof(state)) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        uint64_t mixed = state ^ state >> 32;
        memcpy(bytes + i, &mixed, size_bytes - i < sizeof(mixed) ? size_bytes - i : sizeof(mixed));
    }
}

static uint8_t *noise(size_t size_bytes)
{
    uint8_t *bytes = test_keep(malloc(size_bytes + 1));
    fill(bytes, size_bytes);
    return bytes;
}

static gpuc_array vector(gpuc_type type, const void *data, int64_t length)
{
    return (gpuc_array){.type = type, .rank = 1, .shape = {length}, .data = data};
}

static gpuc_status try_put(const char *name, gpuc_array array, const gpuc_transfer_options *options)
{
    return gpuc_put(session.conn, name, &(gpuc_value){GPUC_ARRAY, 1, &array}, options,
                    &session.err);
}

static const gpuc_value *get_with(const char *name, gpuc_transfer_options options)
{
    gpuc_value *value;
    options.size = sizeof(options);
    assert_ok(gpuc_get(session.conn, name, &options, &value, &session.err));
    return test_keep(value);
}

static const gpuc_value *get(const char *name)
{
    return get_with(name, (gpuc_transfer_options){0});
}

static const char *rows_text(const char *name, int64_t first_row, int64_t n_rows)
{
    return value_text(
        get_with(name, (gpuc_transfer_options){.first_row = first_row, .n_rows = n_rows}));
}

/* Either side of a message, a slot, a ring, a copying thread and a larger ring. */
static const size_t thresholds[] = {1, 64 * KIB, 128 * KIB, MIB, 4 * MIB, 32 * MIB};

START_TEST(bytes_round_trip_either_side_of_each_threshold)
{
    uint64_t total_bytes = 0;
    for (size_t i = 0; i < sizeof(thresholds) / sizeof(thresholds[0]); i++) {
        for (size_t size = thresholds[i] - 1; size <= thresholds[i] + 1; size++) {
            const uint8_t *bytes = noise(size);
            put_vector("x", GPUC_U8, bytes, (int64_t)size);
            const gpuc_array *back = get("x")->arrays;
            ck_assert_int_eq(back->shape[0], size);
            ck_assert_msg(memcmp(back->data, bytes, size) == 0, "%zu bytes differ", size);
            total_bytes += size;
        }
    }
    ck_assert_uint_eq(counter("bytes_uploaded"), total_bytes);
    ck_assert_uint_eq(counter("bytes_downloaded"), total_bytes);
}

static const size_t shared_sizes[] = {100, 64 * KIB + 1, 64 * MIB + 1};

START_TEST(shared_buffers_carry_both_ways)
{
    size_t size = shared_sizes[_i];
    uint8_t *buffer;
    assert_ok(gpuc_buffer_new(session.conn, 2 * size + 3, (void **)&buffer, &session.err));
    uint8_t *from = buffer + 1, *to = from + size + 1;
    fill(from, size);
    put_vector("x", GPUC_U8, from, (int64_t)size);
    const gpuc_value *back = get_with("x", (gpuc_transfer_options){.into = to, .into_bytes = size});
    ck_assert_ptr_eq(back->arrays->data, to);
    ck_assert(memcmp(to, from, size) == 0);
    ck_assert(to[-1] == 0 && to[size] == 0);
    gpuc_buffer_free(session.conn, buffer);
    assert_ok(gpuc_sync(session.conn, &session.err));
    ck_assert(memcmp(get("x")->arrays->data, noise(size), size) == 0);
}

START_TEST(a_download_never_overruns_the_callers_memory)
{
    put_vector("x", GPUC_U8, noise(MIB), MIB);
    gpuc_transfer_options options = {sizeof(options), .into = noise(MIB), .into_bytes = MIB - 1};
    gpuc_value *value;
    assert_error(gpuc_get(session.conn, "x", &options, &value, &session.err), GPUC_E_RANGE,
                 "1048576 bytes");
    ck_assert_ptr_null(value);
    ck_assert_int_eq(get("x")->arrays->shape[0], MIB);
}

static const int64_t masked_lengths[] = {1, 9, 13001, 700001};

START_TEST(nulls_round_trip_from_any_bit_offset)
{
    int64_t length = masked_lengths[_i];
    void *data;
    assert_ok(gpuc_buffer_new(session.conn, (size_t)length * 4, &data, &session.err));
    fill(data, (size_t)length * 4);
    gpuc_array array = vector(GPUC_I32, data, length);
    array.validity = noise((size_t)length / 8 + 3);
    array.validity_offset = 11;
    put_array("x", &array);
    int64_t skipped = length / 3, n_wrong = 0;
    const gpuc_array *back = get_with("x", (gpuc_transfer_options){.first_row = skipped})->arrays;
    ck_assert_int_eq(back->shape[0], length - skipped);
    for (int64_t i = skipped; i < length; i++) {
        bool valid = gpuc_array_is_valid(&array, i);
        n_wrong += gpuc_array_is_valid(back, i - skipped) != valid ||
                   (valid && array_number(back, i - skipped) != array_number(&array, i));
    }
    ck_assert_int_eq(n_wrong, 0);
}

START_TEST(rows_are_clipped_to_those_there_are)
{
    put_array("m", &(gpuc_array){NULL, GPUC_I16, 2, {3, 2}, (int16_t[]){1, 2, 3, 4, 5, 6}});
    ck_assert_str_eq(rows_text("m", 1, 1), "[[3, 4]]");
    ck_assert_str_eq(rows_text("m", 1, INT64_MAX), "[[3, 4], [5, 6]]");
    ck_assert_str_eq(rows_text("m", -1, 0), "[[5, 6]]");
    ck_assert_str_eq(rows_text("m", INT64_MIN, 1), "[[1, 2]]");
    ck_assert_str_eq(rows_text("m", INT64_MAX, 1), "[]");
    eval("t = transpose(m)");
    ck_assert_str_eq(rows_text("t", 1, 0), "[[2, 4, 6]]");
}

START_TEST(any_nonzero_byte_is_true)
{
    put_vector("b", GPUC_BOOL, (uint8_t[]){0, 1, 2, 255}, 4);
    ck_assert_mem_eq(get("b")->arrays->data, "\0\1\1\1", 4);
}

static gpuc_array fruit(const int32_t *codes, int64_t length)
{
    static const int64_t offsets[] = {1, 5, 8, 8, 12};
    gpuc_array array = vector(GPUC_STR, codes, length);
    array.dictionary = (gpuc_dictionary){4, offsets, "-pearfigpear"};
    return array;
}

START_TEST(a_dictionary_is_sorted_and_made_unique)
{
    assert_ok(try_put("s", fruit((int32_t[]){0, 1, 2, 3, 1}, 5), NULL));
    const gpuc_value *back = get("s");
    ck_assert_str_eq(value_text(back), "[\"pear\", \"fig\", \"\", \"pear\", \"fig\"]");
    ck_assert_int_eq(back->arrays->dictionary.count, 3);
    ck_assert_mem_eq(back->arrays->dictionary.bytes, "figpear", 7);
}

START_TEST(a_large_dictionary_round_trips)
{
    const int count = 100000, width = 6;
    char *bytes = test_keep(malloc((size_t)count * width + 1));
    int64_t *offsets = test_keep(calloc((size_t)count + 1, sizeof(*offsets)));
    int32_t *codes = test_keep(calloc((size_t)count, sizeof(*codes)));
    for (int i = 0; i < count; i++) {
        snprintf(bytes + offsets[i], (size_t)width + 1, "%06d", count - 1 - i);
        offsets[i + 1] = offsets[i] + width;
        codes[i] = i;
    }
    gpuc_array array = vector(GPUC_STR, codes, count);
    array.dictionary = (gpuc_dictionary){count, offsets, bytes};
    put_array("s", &array);
    ck_assert_str_eq(rows_text("s", 0, 2), "[\"099999\", \"099998\"]");
    ck_assert_str_eq(rows_text("s", -1, 0), "[\"000000\"]");
}

START_TEST(a_bad_code_is_refused_unless_under_a_null)
{
    gpuc_array array = fruit((int32_t[]){1, 4, -1}, 3);
    ck_assert_int_ne(try_put("s", array, NULL), GPUC_OK);
    assert_fails("s", GPUC_E_NOT_FOUND, "s");
    array.validity = (uint8_t[]){1};
    assert_ok(try_put("s", array, NULL));
    ck_assert_str_eq(value_text(get("s")), "[\"fig\", null, null]");
}

START_TEST(tables_round_trip)
{
    gpuc_array columns[] = {vector(GPUC_F64, (double[]){0.5, 2}, 2), fruit((int32_t[]){3, 1}, 2)};
    columns[0].name = "Body Mass (g)";
    columns[1].name = "fruit";
    gpuc_value table = {GPUC_TABLE, 2, columns};
    assert_ok(gpuc_put(session.conn, "t", &table, NULL, &session.err));
    ck_assert_str_eq(value_text(get("t")), "{Body Mass (g): [0.5, 2], fruit: [\"pear\", \"fig\"]}");
    ck_assert_str_eq(rows_text("t", 1, 1), "{Body Mass (g): [2], fruit: [\"fig\"]}");
    columns[1].shape[0] = 1;
    assert_error(gpuc_put(session.conn, "t", &table, NULL, &session.err), GPUC_E_SHAPE, "fruit");
}

START_TEST(a_wide_table_crosses_chunks)
{
    enum {
        N_COLUMNS = 300,
        N_ROWS = 4099
    };
    static gpuc_array columns[N_COLUMNS];
    const uint8_t *bytes = noise(N_ROWS + N_COLUMNS);
    for (int i = 0; i < N_COLUMNS; i++) {
        columns[i] = vector(GPUC_U8, bytes + i, N_ROWS);
        columns[i].name = test_format("c%d", i);
    }
    gpuc_value table = {GPUC_TABLE, N_COLUMNS, columns};
    assert_ok(gpuc_put(session.conn, "t", &table, NULL, &session.err));
    const gpuc_value *back = get("t");
    for (int i = 0; i < N_COLUMNS; i++)
        ck_assert(memcmp(back->arrays[i].data, bytes + i, N_ROWS) == 0);
}

START_TEST(bad_values_are_refused)
{
    const int32_t data[] = {0};
    assert_error(try_put("x", vector(99, data, 1), NULL), GPUC_E_TYPE, "type");
    assert_error(try_put("x", vector(GPUC_I32, data, -1), NULL), GPUC_E_SHAPE, "negative");
    assert_error(try_put("x", vector(GPUC_I32, NULL, 1), NULL), GPUC_E_INVALID, "data");
    assert_error(try_put("x", (gpuc_array){NULL, GPUC_I32, 9}, NULL), GPUC_E_SHAPE, "not 9");
    gpuc_array wraps = {NULL, GPUC_I32, 7, {2, 2, 5, 5581, 8681, 49477, 384773}, data};
    assert_error(try_put("x", wraps, NULL), GPUC_E_SHAPE, "too large");
    assert_error(try_put("2x", vector(GPUC_I32, data, 1), NULL), GPUC_E_INVALID, "2x");
    gpuc_array text = vector(GPUC_STR, data, 1);
    text.dictionary = (gpuc_dictionary){1, (int64_t[]){0, 1}, "\xff"};
    assert_error(try_put("x", text, NULL), GPUC_E_VALUE, "UTF-8");
    text.dictionary.offsets = (int64_t[]){1, 0};
    assert_error(try_put("x", text, NULL), GPUC_E_INVALID, "offsets");
    ck_assert_uint_eq(counter("names"), 0);
    ck_assert_uint_eq(counter("bytes_resident"), 0);
}

static bool follow(void *context, uint64_t done_bytes, uint64_t total_bytes)
{
    uint64_t *latest = context;
    ck_assert(done_bytes > *latest && done_bytes <= total_bytes);
    *latest = done_bytes;
    return true;
}

static int count_threads(void)
{
    DIR *folder = opendir("/proc/self/task");
    ck_assert_ptr_nonnull(folder);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

START_TEST(progress_reaches_the_end_and_no_thread_stays)
{
    uint64_t latest = 0;
    gpuc_transfer_options options = {sizeof(options), follow, &latest};
    assert_ok(try_put("x", vector(GPUC_U8, noise(16 * MIB), 16 * MIB), &options));
    ck_assert_uint_eq(latest, 16 * MIB);
    latest = 0;
    get_with("x", options);
    ck_assert_uint_eq(latest, 16 * MIB);
    assert_eventually(count_threads() == 1);
}

static bool cancel(void *context, uint64_t done_bytes, uint64_t total_bytes)
{
    (void)context;
    return done_bytes < total_bytes / 4;
}

START_TEST(a_cancelled_upload_leaves_the_name_as_it_was)
{
    put_vector("x", GPUC_I8, (int8_t[]){7}, 1);
    uint64_t resident = counter("bytes_resident");
    gpuc_transfer_options options = {sizeof(options), cancel};
    assert_error(try_put("x", vector(GPUC_U8, noise(8 * MIB), 8 * MIB), &options), GPUC_E_CANCELLED,
                 "cancelled");
    ck_assert_str_eq(value_text(get("x")), "[7]");
    ck_assert_uint_eq(counter("bytes_resident"), resident);
}

static bool die(void *context, uint64_t done_bytes, uint64_t total_bytes)
{
    return cancel(context, done_bytes, total_bytes) || raise(SIGKILL) == 0;
}

static bool daemon_maps_a_ring(void)
{
    return strstr(file_read(test_format("/proc/%d/maps", (int)counter("engine_pid")), NULL),
                  "memfd:gpuc");
}

START_TEST(a_client_killed_in_a_transfer_leaks_nothing)
{
    eval("x = zeros([8388608], dtype=u8)");
    uint64_t resident = counter("bytes_resident");
    gpuc_transfer_options options = {sizeof(options), die};
    pid_t child = fork();
    if (child == 0) {
        session.conn = session_connect();
        if (_i)
            get_with("x", options);
        else
            try_put("y", vector(GPUC_U8, noise(8 * MIB), 8 * MIB), &options);
        _exit(EXIT_FAILURE);
    }
    ck_assert_int_eq(program_wait(child), 128 + SIGKILL);
    assert_eventually(counter("connections") == 1 && counter("bytes_resident") == resident);
    assert_eventually(!daemon_maps_a_ring());
    ck_assert_uint_eq(counter("names"), 1);
}

START_TEST(an_upload_that_cannot_fit_is_refused_before_it_is_sent)
{
    session_stop();
    session_start(ARGS("--device", "mock", "--memory-limit", "4M"));
    assert_error(try_put("x", vector(GPUC_U8, noise(5 * MIB), 5 * MIB), NULL), GPUC_E_MEMORY,
                 "mock0");
    ck_assert_uint_eq(counter("bytes_uploaded"), 0);
    assert_ok(try_put("x", vector(GPUC_U8, noise(3 * MIB), 3 * MIB), NULL));
    void *memory;
    assert_error(gpuc_buffer_new(session.conn, SIZE_MAX, &memory, &session.err), GPUC_E_MEMORY,
                 "memory");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("transfers");
    TCase *routes = session_case(suite, "routes");
    tcase_add_test(routes, bytes_round_trip_either_side_of_each_threshold);
    tcase_add_loop_test(routes, shared_buffers_carry_both_ways, 0, 3);
    tcase_add_loop_test(routes, nulls_round_trip_from_any_bit_offset, 0, 4);
    tcase_add_test(routes, progress_reaches_the_end_and_no_thread_stays);
    TCase *values = session_case(suite, "values");
    tcase_add_test(values, rows_are_clipped_to_those_there_are);
    tcase_add_test(values, any_nonzero_byte_is_true);
    tcase_add_test(values, a_dictionary_is_sorted_and_made_unique);
    tcase_add_test(values, a_large_dictionary_round_trips);
    tcase_add_test(values, tables_round_trip);
    tcase_add_test(values, a_wide_table_crosses_chunks);
    TCase *failures = session_case(suite, "failures");
    tcase_add_test(failures, bad_values_are_refused);
    tcase_add_test(failures, a_bad_code_is_refused_unless_under_a_null);
    tcase_add_test(failures, a_download_never_overruns_the_callers_memory);
    tcase_add_test(failures, a_cancelled_upload_leaves_the_name_as_it_was);
    tcase_add_loop_test(failures, a_client_killed_in_a_transfer_leaks_nothing, 0, 2);
    tcase_add_test(failures, an_upload_that_cannot_fit_is_refused_before_it_is_sent);
    return suite;
}
