/* Data-parallel training on two devices of one daemon, against the same on one: a GPU with the CPU,
 * two PoCL devices, or two mocks. */
#include <stdio.h>
#include <stdlib.h>

#include "parity.h"

enum {
    N_STEPS = 12
};

#define TRAINING(loss)                                                                   \
    "fn part(x, y, w1, w2) { cross_entropy(tanh(x @ w1) @ w2, y) }\n"                    \
    "let x = randn([48, 20], seed=1); let y = argmax(x[:, :4], axis=1)\n"                \
    "let w1, w2 = randn([20, 16], seed=2) / 4, randn([16, 4], seed=3) / 4\n"             \
    "let x0, x1 = chunk(x, 2); let y0, y1 = chunk(y, 2); let curve = zeros([n_steps])\n" \
    "for i in range(n_steps) {\n"                                                        \
    "    let loss = " loss "\n"                                                          \
    "    let g1, g2 = grad(loss, w1, w2); w1, w2 = w1 - g1, w2 - g2; curve[i] = loss\n"  \
    "}\n"                                                                                \
    "curve"

static const char on_one[] = TRAINING("part(x, y, w1, w2)");
static const char on_two[] =
    TRAINING("(part(x0, y0, w1, w2) + "
             "to(part(to(x1, far), to(y1, far), to(w1, far), to(w2, far)), near)) / 2");

static const float *loss_curve(gpuc_connection *conn, const char *text, const char *near,
                               const char *far)
{
    gpuc_arg args[] = {gpuc_arg_int("n_steps", N_STEPS), gpuc_arg_string("near", near),
                       gpuc_arg_string("far", far)};
    gpuc_request request = {sizeof(request), .text = text, .args = args, .n_args = ARRAY_LEN(args)};
    float *curve = test_keep(calloc(N_STEPS, sizeof(float)));
    gpuc_transfer_options into = {sizeof(into), .into = curve,
                                  .into_bytes = N_STEPS * sizeof(float)};
    gpuc_job *job;
    gpuc_value *value;
    assert_ok(gpuc_run(conn, &request, &job, &session.err));
    assert_ok(gpuc_job_download(job, 0, &into, &value, &session.err));
    gpuc_value_free(value);
    gpuc_job_free(job);
    return curve;
}

static void compare_curves(const float *expected, const gpuc_device *near, const gpuc_device *far)
{
    ck_assert_str_eq(near->kind, settings.device_kind);
    const float *curve = loss_curve(session.conn, on_two, near->name, far->name);
    ck_assert_uint_gt(counter("bytes_moved"), N_STEPS * 2 * (20 * 16 + 16 * 4) * sizeof(float));
    for (int i = 0; i < N_STEPS; i++)
        ck_assert_float_eq_tol(curve[i], expected[i], 1e-4);
    ck_assert_float_lt(curve[N_STEPS - 1], curve[0] / 2);
}

void device_pair_check(void)
{
    session_start_mock();
    const float *expected = loss_curve(session.conn, on_one, "", "");
    session_stop();

    const char *kind = settings.device_kind;
    if (strcmp(kind, "cpu") == 0)
        setenv("POCL_DEVICES", "pthread pthread", 1);
    session_start(ARGS("--device", strcmp(kind, "mock") == 0  ? "mock:2"
                                   : strcmp(kind, "gpu") == 0 ? "auto"
                                                              : kind));
    gpuc_device *devices;
    size_t count;
    assert_ok(gpuc_device_list(session.conn, &devices, &count, &session.err));
    if (count < 2)
        fprintf(stderr, "SKIP device_pair: there is only %s\n", devices[0].name);
    for (size_t i = 1; i < count; i++)
        compare_curves(expected, &devices[0], &devices[i]);
    gpuc_list_free(devices);
    session_stop();
}
