/* Which general launcher runs each kind of step. */
#include "device/opencl/general/launchers.h"

static const struct general_launcher *const launchers[STEP_KIND_COUNT] = {
    [STEP_MAP] = &general_map,
};

const struct general_launcher *general_launcher_of(enum step_kind kind)
{
    return launchers[kind];
}

enum status general_request_programs(struct launch *launch)
{
    for (enum step_kind kind = 0; kind < STEP_KIND_COUNT; kind++)
        if (launchers[kind])
            TRY(launchers[kind]->request_programs(launch));
    return OK;
}

enum status general_decline(struct launch *launch)
{
    return FAIL(launch->err, E_UNSUPPORTED, "the general programs cannot run this step");
}
