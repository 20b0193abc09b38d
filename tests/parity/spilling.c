/* Two spaces of one daemon work at the same time, each with three times its memory limit. */
#include <inttypes.h>

#include "parity.h"
#include "spaces.h"

enum {
    N_SPACES = 2,
    N_ARRAYS = 12,
    N_TURNS = 3,
    LENGTH = 2000003, /* of i64: four fit in 64 MiB */
};

/* Sends the text to every space, with `space` as its number, before it waits for any. */
static void run_everywhere(gpuc_connection *const *conns, const char *text)
{
    gpuc_job *jobs[N_SPACES];
    for (int space = 0; space < N_SPACES; space++) {
        gpuc_arg args[] = {gpuc_arg_int("space", space), gpuc_arg_int("n", LENGTH)};
        gpuc_request request = {sizeof(request), .text = text, .args = args,
                                .n_args = ARRAY_LEN(args)};
        assert_ok(gpuc_submit(conns[space], &request, &jobs[space], &session.err));
    }
    for (int space = 0; space < N_SPACES; space++) {
        assert_ok(gpuc_job_wait(jobs[space], -1, &session.err));
        gpuc_job_free(jobs[space]);
    }
}

static void check_space(int space)
{
    ck_assert_uint_ge(counter("unspills"), N_TURNS * (N_ARRAYS - 4));
    ck_assert_uint_le(counter("bytes_peak"), 64 << 20);
    for (int64_t k = 0; k < N_ARRAYS; k++) {
        const int64_t *got = eval_value(test_format("a%" PRId64, k))->arrays->data;
        for (int64_t i = 0; i < LENGTH; i++)
            if (got[i] != (LENGTH - 1 - i) * (k + 1) + space + N_TURNS)
                ck_abort_msg("a%" PRId64 "[%" PRId64 "] is wrong in space %d", k, i, space);
    }
    assert_fails("a0 = arange(9000000)", GPUC_E_MEMORY, "out of memory");
    assert_eval("a0[-1]", test_format("%d", space + N_TURNS));
}

void spilling_check(void)
{
    session_start(ARGS("--device", settings.device_kind, "--memory-limit", "64M"));
    gpuc_connection *conns[N_SPACES] = {session.conn};
    assert_ok(space_connect("other", &conns[1]));
    for (int k = 0; k < N_ARRAYS; k++)
        run_everywhere(conns, test_format("a%d = arange(n) * %d + space", k, k + 1));
    for (int i = 0; i < N_TURNS * N_ARRAYS; i++)
        run_everywhere(conns, test_format("a%d = a%d[::-1] + 1", i % N_ARRAYS, i % N_ARRAYS));
    check_space(0);
    session.conn = conns[1];
    check_space(1);
    gpuc_disconnect(conns[0]);
    session_stop();
}
