#include "answers.h"

static uint64_t work_done(void)
{
    return counter("kernel_launches") + counter("kernel_compiles") + counter("bytes_moved");
}

gpuc_status check_status(const char *text)
{
    uint64_t before = work_done();
    gpuc_request request = {sizeof(request), .text = text, .flags = GPUC_EXPLAIN};
    gpuc_error err = {0};
    gpuc_status status = gpuc_run(session.conn, &request, NULL, &err);
    ck_assert_msg(work_done() == before, "a dry run of `%.1000s` used a device", text);
    gpuc_error_clear(&session.err);
    session.err = err;
    return status;
}

void check_answers(const struct answer *rows)
{
    const char *faults = "";
    for (const struct answer *row = rows; row->text; row++) {
        const char *got = check_status(row->text) == GPUC_OK && eval_status(row->text) == GPUC_OK
                              ? test_format("%s %s", eval_type(row->text), eval(row->text))
                              : session.err.message;
        if (strcmp(got, test_format("%s %s", row->type, row->value)) != 0)
            faults = test_format("%s\n`%s` gave %s, not %s %s", faults, row->text, got, row->type,
                                 row->value);
    }
    ck_assert_msg(!*faults, "%.3000s", faults);
}

void check_refusals(const struct refusal *rows)
{
    const char *faults = "";
    for (const struct refusal *row = rows; row->text; row++) {
        gpuc_status dry_status = check_status(row->text);
        gpuc_status status = eval_status(row->text);
        if (dry_status != status && dry_status != GPUC_OK)
            faults = test_format("%s\na dry run of `%s` gave %s", faults, row->text,
                                 gpuc_status_name(dry_status));
        if (status != row->status || !strstr(session.err.message, row->part))
            faults = test_format("%s\n`%s` gave %s (%s), not %s (%s)", faults, row->text,
                                 gpuc_status_name(status), status ? session.err.message : "",
                                 gpuc_status_name(row->status), row->part);
    }
    ck_assert_msg(!*faults, "%.3000s", faults);
}
