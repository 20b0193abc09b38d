/* Which general launcher runs each kind of step. */
#include "device/opencl/general/launchers.h"

static const struct general_launcher *const launchers[STEP_KIND_COUNT] = {
    [STEP_MAP] = &general_map,
    [STEP_REDUCE] = &general_rows,
    [STEP_SCAN] = &general_rows,
    [STEP_COMPACT] = &general_compact,
    [STEP_SCATTER] = &general_scatter,
    [STEP_SORT] = &general_sort,
    [STEP_TEXT] = &general_text,
    [STEP_SELECT] = &general_select,
    [STEP_MATMUL] = &general_matmul,
    [STEP_ATTENTION] = &general_attention,
    [STEP_AGGREGATE] = &general_aggregate,
    [STEP_HASH_INSERT] = &general_hash_insert,
    [STEP_HASH_FIND] = &general_hash_find,
};

const struct general_launcher *general_launcher_of(enum step_kind kind)
{
    return launchers[kind] && launchers[kind]->run ? launchers[kind] : NULL;
}

enum status general_request_programs(struct launch *launch)
{
    for (enum step_kind kind = 0; kind < STEP_KIND_COUNT; kind++)
        if (launchers[kind])
            TRY(launchers[kind]->request_programs(launch));
    return OK;
}
