/* Which tier runs a step. docs/internals/tiers.md has the rules. */
#pragma once

#include "device/opencl/general/general.h"

struct tier_choice {
    const struct general_launcher *general; /* NULL for the fused tier */
    struct scratch_list scratch;            /* of a general run, all of which is held */
};

/* Asks for the programs that the step needs, and gives NOT_YET until one tier can run it. Enqueues
 * nothing. */
enum status tier_choose(struct launch *launch, struct step_run *run, struct tier_choice *choice);

/* The tier that would run a step, given room on the device. With `asks`, has the programs of that
 * tier built soon. */
enum tier tier_foresee(struct launch *launch, bool asks);
