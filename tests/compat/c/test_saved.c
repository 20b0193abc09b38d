/* The state folder that the released daemon wrote opens whole. */
#include <sys/stat.h>
#include <unistd.h>

#include "harness.h"

static void assert_described(const char *name, gpuc_kind kind, const char *signature)
{
    gpuc_value *value;
    assert_ok(gpuc_name_describe(conn, name, &value, &err));
    ck_assert_int_eq(value->kind, kind);
    ck_assert_str_eq(value->signature, signature);
    gpuc_value_free(value);
}

static void start_with_saved_files(void)
{
    fixture_copy("saved/state", "state");
    daemon_start();
}

START_TEST(every_file_is_listed_as_saved)
{
    start_with_saved_files();
    gpuc_value *values;
    size_t n_values;
    assert_ok(gpuc_name_list(conn, &values, &n_values, &err));
    ck_assert_uint_eq(n_values, 49);
    for (size_t i = 0; i < n_values; i++)
        ck_assert_msg(values[i].saved == GPUC_SAVED && values[i].kind != GPUC_UNREADABLE,
                      "%s is not readable", values[i].name);
    gpuc_list_free(values);
    assert_described("all_types", GPUC_TABLE, "");
    assert_described("affine", GPUC_PIPELINE, "affine(x: f32[?], k=..., shift=...)");
    assert_described("axpy", GPUC_KERNEL,
                     "axpy(y: out f32[...], x: f32x2[...], room: local i32[...], a: f32)");
}
END_TEST

START_TEST(every_value_is_whole)
{
    start_with_saved_files();
    assert_transcript("saved/values.txt", EXACT);
}
END_TEST

START_TEST(an_array_returns_to_its_device)
{
    start_with_saved_files();
    gpuc_value *value;
    assert_ok(gpuc_get(conn, "on_mock1", NULL, &value, &err));
    ck_assert_str_eq(value->device, "mock1");
    assert_value(value, "i64[2] 1 2");
}
END_TEST

START_TEST(another_space_keeps_its_files)
{
    char user[64], space[80];
    snprintf(user, sizeof(user), "state/users/%u", getuid());
    snprintf(space, sizeof(space), "%s/other", user);
    ck_assert(mkdir("state", 0700) == 0 && mkdir("state/users", 0700) == 0 &&
              mkdir(user, 0700) == 0);
    fixture_copy("saved/other-space", space);
    daemon_start();
    gpuc_connection *other;
    gpuc_connect_options options = {sizeof(options), gpuc_socket_path(conn), "other"};
    assert_ok(gpuc_connect(&options, &other, &err));
    gpuc_value *value;
    assert_ok(gpuc_get(other, "elsewhere", NULL, &value, &err));
    assert_value(value, "i64[2] 4 2");
    gpuc_disconnect(other);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_file_is_listed_as_saved);
    tcase_add_test(tests, every_value_is_whole);
    tcase_add_test(tests, an_array_returns_to_its_device);
    tcase_add_test(tests, another_space_keeps_its_files);
}
