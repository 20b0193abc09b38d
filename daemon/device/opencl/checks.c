/* Runs a step that has checks on a device without 64-bit atomics, as kernels/common/checks.cl
 * describes. It costs one more launch, and the first failure is reported as on any other device. */
#include <limits.h>

#include "device/opencl/codegen/includes.h"
#include "device/opencl/opencl.h"

_Static_assert(CHECK_POSITION_BITS == 48, "CHECK in kernels/common/step.cl shifts by this");

enum {
    POSITIONS_BYTES = sizeof(uint32_t) << (64 - CHECK_POSITION_BITS)
};

static void generate(const void *context, struct text *source)
{
    (void)context;
    includes_expand(source, "common/checks.cl", NULL);
}

static const struct program_recipe RECIPE = {"", 1, generate, .name = "settle_checks"};

enum status checks_request_program(struct launch *launch)
{
    if (launch->facts->has_int64_atomics)
        return OK;
    struct compiled_program *program;
    TRY(launch_program(launch, &RECIPE, &program));
    struct kernel_call call = kernel_call_begin(launch, program, "settle_checks");
    return kernel_call_enqueue(&call, 1, 1);
}

enum status checks_init(struct opencl *cl, struct error *err)
{
    static const cl_uint CLEAN = UINT32_MAX;
    if (cl->facts.has_int64_atomics)
        return OK;
    void *positions;
    TRY(cl->ops.allocate(&cl->backend, POSITIONS_BYTES, &positions, err));
    cl->check_positions = positions;
    cl_int code = clEnqueueFillBuffer(cl->side_queue, positions, &CLEAN, sizeof CLEAN, 0,
                                      POSITIONS_BYTES, 0, NULL, NULL);
    return opencl_check(cl, code == CL_SUCCESS ? clFinish(cl->side_queue) : code, "fill memory",
                        err);
}

static enum status settle(struct launch *launch, struct compiled_program *program,
                          cl_mem status_word)
{
    const struct step *step = launch->step;
    int first = INT_MAX, last = 0;
    for (const struct instr *instr = step->code; instr < step->code + step->n_code; instr++) {
        if (instr->kind == INSTR_CHECK) {
            first = MIN(first, instr->ref);
            last = MAX(last, instr->ref);
        }
    }
    struct kernel_call call = kernel_call_begin(launch, program, "settle_checks");
    kernel_call_memory(&call, launch_device(launch)->check_positions);
    kernel_call_int(&call, first);
    kernel_call_int(&call, last);
    kernel_call_memory(&call, status_word);
    kernel_call_int(&call, CHECK_POSITION_BITS);
    kernel_call_long(&call, CHECK_UNKNOWN_POSITION);
    return kernel_call_enqueue(&call, 1, 1);
}

enum status checks_run(struct launch *launch, enum status (*run)(struct launch *launch))
{
    cl_mem status_word = launch->status_word;
    if (!launch->step || !launch->step->has_checks || launch->facts->has_int64_atomics)
        return run(launch);
    struct compiled_program *program;
    TRY(launch_program(launch, &RECIPE, &program));
    launch->status_word = launch_device(launch)->check_positions;
    enum status status = run(launch);
    if (status == NOT_YET)
        return status;
    /* Also after a failure, since a kernel that did start must leave nothing for a later job. */
    enum status settled = settle(launch, program, status_word);
    return status != OK ? status : settled;
}
