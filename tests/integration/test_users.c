/* Several Unix users of one daemon. A test takes on a user's ids while it connects, which needs
 * root and no account. */
#include <grp.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "spaces.h"

enum {
    ALICE = 61001,
    BOB = 61002,
    TEAM = 61100,
    READERS = 61101,
    KERNEL_WRITERS = 61102,
    NO_OTHER_GROUP = 61199,
};

static const char configuration[] = "multi-user = yes\nkernel-group = 61102\nmax-spaces = 1\n"
                                    "[space team]\ngroup = 61100\nreaders = 61101\n";

static bool start_as_root(const char *text)
{
    if (geteuid() != 0) {
        fprintf(stderr, "SKIP %s: only root can act as other users\n", tcase_name());
        return false;
    }
    ck_assert_int_eq(chmod(temp_path(".."), 0711) | chmod(temp_path(""), 0711), 0);
    session_start(ARGS("--device", "mock", "--config", config_file(text)));
    return true;
}

/* The user's main group has the user's number, and `group` is a further one. */
static gpuc_status become(uid_t user, gid_t group, const char *space)
{
    gpuc_disconnect(session.conn);
    bool changed = setgroups(1, &group) == 0 && setegid(user) == 0 && seteuid(user) == 0;
    gpuc_status status = space_connect(space, &session.conn);
    ck_assert(seteuid(0) == 0 && setegid(0) == 0 && changed);
    return status;
}

static gpuc_status register_kernel(void)
{
    return gpuc_kernel_register(session.conn, "kernel void k() {}", NULL, NULL, NULL, &session.err);
}

static gpuc_status reset_tuning(void)
{
    return gpuc_tuning_set(session.conn, NULL, NULL, 0, GPUC_TUNING_RESET, &session.err);
}

START_TEST(two_users_cannot_see_or_touch_each_others_names)
{
    if (!start_as_root(configuration))
        return;
    const char *space = _i ? "work" : NULL;
    assert_ok(become(ALICE, NO_OTHER_GROUP, space));
    eval("secret = 42");
    assert_ok(become(BOB, NO_OTHER_GROUP, space));
    ck_assert_uint_eq(counter("names"), 0);
    assert_fails("secret", GPUC_E_NOT_FOUND, "nothing is named");
    assert_error(gpuc_name_remove(session.conn, ARGS("secret"), 1, &session.err), GPUC_E_NOT_FOUND,
                 "nothing is named");
    eval("secret = 0");
    assert_ok(become(ALICE, NO_OTHER_GROUP, space));
    assert_eval("secret", "42");
}

START_TEST(a_private_daemon_serves_no_other_user)
{
    if (!start_as_root(""))
        return;
    assert_error(become(BOB, TEAM, NULL), GPUC_E_PERMISSION, "Permission denied");
    ck_assert_int_eq(chmod(session.daemon.socket_path, 0666), 0);
    assert_error(become(BOB, TEAM, NULL), GPUC_E_PERMISSION, "only the user who started it");
}

START_TEST(a_shared_space_admits_only_its_groups)
{
    if (!start_as_root(configuration))
        return;
    assert_ok(become(ALICE, TEAM, "team"));
    eval("n = 1");
    assert_ok(become(BOB, TEAM, "team"));
    assert_eval("n = n + 1; n", "2");
    assert_error(become(BOB, KERNEL_WRITERS, "team"), GPUC_E_PERMISSION, "groups that you are not");
}

START_TEST(only_its_user_and_root_may_cancel_a_request_or_see_its_text)
{
    if (!start_as_root(configuration))
        return;
    assert_ok(become(ALICE, TEAM, "team"));
    gpuc_connection *alices = session.conn;
    gpuc_request endless = {sizeof(endless), .text = "while true { n = 1 }"};
    gpuc_job *job;
    assert_ok(gpuc_submit(alices, &endless, &job, &session.err));
    session.conn = NULL;
    assert_ok(become(BOB, TEAM, "team"));
    gpuc_request_info *listed = NULL;
    size_t count = 0;
    assert_eventually((gpuc_list_free(listed),
                       gpuc_request_list(session.conn, &listed, &count, NULL), count == 1));
    test_keep(listed);
    ck_assert_uint_eq(listed->uid, ALICE);
    ck_assert_str_eq(listed->text, "");
    assert_error(gpuc_request_cancel(session.conn, listed->id, &session.err), GPUC_E_PERMISSION,
                 "another user's");
    assert_ok(become(_i ? 0 : ALICE, READERS, "team"));
    assert_ok(gpuc_request_cancel(session.conn, listed->id, &session.err));
    assert_error(gpuc_job_wait(job, -1, &session.err), GPUC_E_ABORTED, "cancelled");
    gpuc_disconnect(alices);
}

#define assert_read_only(call) assert_error(call, GPUC_E_PERMISSION, "not change it")

START_TEST(a_reader_can_compute_and_cannot_write)
{
    if (!start_as_root(configuration))
        return;
    assert_ok(become(ALICE, TEAM, "team"));
    eval("x = arange(3); t = table(a=x); fn twice(v) { let w = v * 2; w }");
    assert_ok(become(BOB, READERS, "team"));
    assert_eval("let y = twice(x); for i in range(2) { y[i] = 9 }; y", "[9, 9, 4]");
    for (const char *const *text = ARGS("x = 1", "fresh = 1", "x[0] = 5", "t.a = x", "fn f() { 1 }",
                                        "for i in range(2) { x = x + 1 }");
         *text; text++)
        assert_read_only(eval_status(*text));
    gpuc_value value = {GPUC_ARRAY, 1, &(gpuc_array){.type = GPUC_I8, .data = "1"}};
    gpuc_handle handle;
    assert_ok(gpuc_upload(session.conn, &value, NULL, &handle, &session.err));
    assert_read_only(gpuc_name_bind(session.conn, "x", handle, &session.err));
    assert_read_only(gpuc_put(session.conn, "x", &value, NULL, &session.err));
    assert_read_only(gpuc_name_remove(session.conn, ARGS("x"), 1, &session.err));
    assert_read_only(gpuc_save(session.conn, ARGS("x"), 1, &session.err));
    assert_read_only(register_kernel());
    assert_read_only(reset_tuning());
    assert_eval("x", "[0, 1, 2]");
}

START_TEST(kernels_and_tuning_come_only_from_the_kernel_group)
{
    if (!start_as_root(configuration))
        return;
    assert_ok(become(BOB, NO_OTHER_GROUP, NULL));
    assert_error(register_kernel(), GPUC_E_PERMISSION, "kernel-group");
    assert_error(reset_tuning(), GPUC_E_PERMISSION, "kernel-group");
    assert_ok(become(BOB, KERNEL_WRITERS, NULL));
    assert_error(register_kernel(), GPUC_E_UNSUPPORTED, "mock0 cannot compile");
    assert_error(reset_tuning(), GPUC_E_UNSUPPORTED, "mock0 has no tuning values");
}

#ifdef WITH_OPENCL
START_TEST(only_the_kernel_group_calls_a_kernel_that_is_there)
{
    if (!start_as_root("multi-user = yes\nkernel-group = 61001\n"
                       "[space team]\ngroup = 61100\ndevice = cpu\n"))
        return;
    assert_ok(become(ALICE, TEAM, "team"));
    assert_ok(register_kernel());
    eval("fn wrapped() { k() }");
    assert_ok(become(BOB, TEAM, "team"));
    assert_fails("k()", GPUC_E_PERMISSION, "kernel-group");
    assert_fails("wrapped()", GPUC_E_PERMISSION, "kernel-group");
}
#endif

START_TEST(another_user_cannot_stop_the_daemon)
{
    if (!start_as_root(configuration))
        return;
    assert_ok(become(BOB, KERNEL_WRITERS, NULL));
    assert_error(gpuc_stop(session.conn, &session.err), GPUC_E_PERMISSION, "may stop it");
    assert_ok(become(BOB, NO_OTHER_GROUP, NULL));
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("users");
    TCase *tcase = tcase_create("users");
    tcase_add_checked_fixture(tcase, NULL, session_stop);
    tcase_add_loop_test(tcase, two_users_cannot_see_or_touch_each_others_names, 0, 2);
    tcase_add_test(tcase, a_private_daemon_serves_no_other_user);
    tcase_add_test(tcase, a_shared_space_admits_only_its_groups);
    tcase_add_loop_test(tcase, only_its_user_and_root_may_cancel_a_request_or_see_its_text, 0, 2);
    tcase_add_test(tcase, a_reader_can_compute_and_cannot_write);
    tcase_add_test(tcase, kernels_and_tuning_come_only_from_the_kernel_group);
#ifdef WITH_OPENCL
    tcase_add_test(tcase, only_the_kernel_group_calls_a_kernel_that_is_there);
#endif
    tcase_add_test(tcase, another_user_cannot_stop_the_daemon);
    suite_add_tcase(suite, tcase);
    return suite;
}
