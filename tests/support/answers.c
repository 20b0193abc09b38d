#include "answers.h"

void check_answers(const struct answer *rows)
{
    const char *faults = "";
    for (const struct answer *row = rows; row->text; row++) {
        const char *got = eval_status(row->text) == GPUC_OK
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
        gpuc_status status = eval_status(row->text);
        if (status != row->status || !strstr(session.err.message, row->part))
            faults = test_format("%s\n`%s` gave %s (%s), not %s (%s)", faults, row->text,
                                 gpuc_status_name(status), status ? session.err.message : "",
                                 gpuc_status_name(row->status), row->part);
    }
    ck_assert_msg(!*faults, "%.3000s", faults);
}
