/* The launcher of each kind of step. */
#include "device/opencl/launch.h"

static const struct launcher *const LAUNCHERS[STEP_KIND_COUNT] = {0};

const struct launcher *launcher_of(enum step_kind kind)
{
    return LAUNCHERS[kind];
}
