/* Which launcher runs each kind of step. */
#include "device/opencl/steps/launchers.h"

const struct launcher *launcher_of(enum step_kind kind)
{
    static const struct launcher *const launchers[STEP_KIND_COUNT] = {
        [STEP_RASTERIZE] = &raster_launcher, [STEP_RENDER] = &raster_launcher,
        [STEP_MAP] = &map_launcher,          [STEP_REDUCE] = &reduce_launcher,
        [STEP_SCAN] = &scan_launcher,        [STEP_COMPACT] = &compact_launcher,
        [STEP_SCATTER] = &scatter_launcher,  [STEP_MATMUL] = &matmul_launcher,
        [STEP_TEXT] = &text_launcher,        [STEP_ATTENTION] = &attention_launcher,
        [STEP_SCREEN] = &matmul_launcher,    [STEP_SORT] = &sort_launcher,
        [STEP_SELECT] = &select_launcher,    [STEP_AGGREGATE] = &aggregate_launcher,
        [STEP_HASH_INSERT] = &hash_launcher, [STEP_HASH_FIND] = &hash_launcher,
    };
    return launchers[kind];
}
