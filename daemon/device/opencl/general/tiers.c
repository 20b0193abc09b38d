/* Rehearses a step's general way to learn its time and memory, and takes that memory before
 * anything is enqueued. So a general run never stops halfway for lack of it. */
#include "device/opencl/general/tiers.h"

#include "device/opencl/opencl.h"

/* About what a fused program takes to build. */
static const double BUILD_NS = 3e8;
/* A rough rate at which one compute unit writes scratch and reads it back. */
static const double GPU_BYTES_PER_NS = 8, CPU_BYTES_PER_NS = 2;

enum status general_decline(struct launch *launch)
{
    return FAIL(launch->err, E_UNSUPPORTED, "the general programs cannot run this step");
}

void general_add_cost(struct launch *launch, double cost_ns)
{
    if (launch->rehearsal)
        launch->rehearsal->cost_ns += cost_ns;
}

static double cost_ns(const struct opencl_facts *facts, const struct rehearsal *rehearsal)
{
    double rate = (facts->is_gpu ? GPU_BYTES_PER_NS : CPU_BYTES_PER_NS) * facts->compute_units;
    return rehearsal->cost_ns + (double)rehearsal->scratch_bytes / rate;
}

static bool is_slow(const struct launch *launch, const struct rehearsal *rehearsal)
{
    return launch_device(launch)->compile_mode == COMPILE_BACKGROUND &&
           cost_ns(launch->facts, rehearsal) > BUILD_NS;
}

static enum status take_scratch(struct launch *launch, struct scratch_list *scratch)
{
    for (int i = 0; i < scratch->count; i++)
        TRY(launch_scratch(launch, scratch->pieces[i].size_bytes, &scratch->pieces[i].memory));
    return OK;
}

/* Gives E_UNSUPPORTED or E_MEMORY where the step had better wait for its fused programs. */
static enum status prepare_general(struct launch *launch, struct step_run *run,
                                   struct tier_choice *choice)
{
    const struct general_launcher *general = general_launcher_of(launch->step->kind);
    struct rehearsal rehearsal = {NEED_NONE, .scratch = &choice->scratch};
    choice->scratch.count = 0;
    enum status status = launch_rehearse(launch, general->run, &rehearsal);
    if (status != OK && status != NOT_YET)
        return status;
    if (is_slow(launch, &rehearsal) || !step_run_has_room(run, rehearsal.scratch_bytes))
        return general_decline(launch);
    if (status == NOT_YET)
        TRY(launch_rehearse(launch, general->run, &(struct rehearsal){NEED_NOW}));
    TRY(take_scratch(launch, &choice->scratch));
    choice->general = general;
    return OK;
}

enum status tier_choose(struct launch *launch, struct step_run *run, struct tier_choice *choice)
{
    enum compile_mode mode = launch_device(launch)->compile_mode;
    choice->general = NULL;
    if (mode == COMPILE_WAIT || !general_launcher_of(launch->step->kind))
        return launch_ask_fused(launch, NEED_NOW);
    if (mode == COMPILE_BACKGROUND) {
        enum status fused = launch_ask_fused(launch, NEED_BACKGROUND);
        if (fused != NOT_YET)
            return fused;
    }
    enum status status = prepare_general(launch, run, choice);
    /* While neither tier is built, the first to be ready runs the step. */
    if (status == NOT_YET && mode == COMPILE_BACKGROUND)
        return launch_ask_fused(launch, NEED_SOON);
    if (status != E_UNSUPPORTED && status != E_MEMORY)
        return status;
    error_clear(launch->err);
    return launch_ask_fused(launch, NEED_NOW);
}

enum tier tier_foresee(struct launch *launch, bool asks)
{
    enum compile_mode mode = launch_device(launch)->compile_mode;
    enum build_need need = asks ? NEED_SOON : NEED_NONE;
    const struct general_launcher *general =
        mode == COMPILE_WAIT ? NULL : general_launcher_of(launch->step->kind);
    if (general && mode == COMPILE_BACKGROUND &&
        launch_ask_fused(launch, MIN(need, NEED_BACKGROUND)) != NOT_YET)
        return TIER_FUSED;
    struct rehearsal rehearsal = {NEED_NONE};
    enum status status =
        general ? launch_rehearse(launch, general->run, &rehearsal) : E_UNSUPPORTED;
    if ((status == OK || status == NOT_YET) && !is_slow(launch, &rehearsal)) {
        if (status == NOT_YET && asks)
            launch_rehearse(launch, general->run, &(struct rehearsal){need});
        return TIER_GENERAL;
    }
    error_clear(launch->err);
    if (asks)
        launch_ask_fused(launch, need);
    return TIER_FUSED;
}
