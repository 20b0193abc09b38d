/* STEP_TEXT, by kernels/text/text.cl. It fuses nothing, and has programs for each routine. */
#include "device/opencl/codegen/source.h"
#include "device/opencl/steps/launchers.h"
#include "ops/text_op.h"

enum {
    /* A string is long if it has more than this many bytes for each item of a work-group. */
    LANE_BYTES = 8,
    /* A string costs about as much as this many points of a map. */
    POINT_COST = 16,
};

struct text_variant {
    char family[8]; /* keeps the program's key apart from those of other launchers */
    int op;
    int long_points;
};

struct text_program {
    const struct opencl_facts *facts;
    struct text_variant variant;
};

static void generate(const void *context, struct text *out)
{
    const struct text_program *wanted = context;
    const struct text_routine *routine = &text_routines[wanted->variant.op];
    struct source source = {.facts = wanted->facts, .tuning = tuning_of(wanted->facts)};
    source_set_program(&source, "text/text.cl");
    source_define(&source, "IN_KERNEL", true);
    source_define(&source, "LONG_INDICES", false);
    source_define(&source, "SERIAL", source.tuning.group_size == 1);
    source_define(&source, "LONG_POINTS", wanted->variant.long_points);
    source_define(&source, "GROUP", source.tuning.group_size);
    source_define(&source, "N_SHARED", routine->n_shared);
    source_define(&source, "LONG_BYTES", LANE_BYTES * source.tuning.group_size);
    source_need(&source, routine->file);
    source_line(&source, "#define ROUTINE run_%s", routine->name);
    source_line(&source, "#define EACH_INPUT(DO) \\");
    for (int input = 0; input < TEXT_INPUTS; input++)
        source_line(&source, "    DO(%d)%s", input, input + 1 < TEXT_INPUTS ? " \\" : "");
    source_finish(&source, out);
}

/* Begins a call and sets its TEXT_PARAMS. An output is a fresh buffer, so it has no offset. */
static struct kernel_call text_kernel_call(struct launch *launch, struct compiled_program *program,
                                           const char *kernel_name, cl_mem listed)
{
    const struct text_slots slots = step_text_slots(launch->step);
    struct text_shape shape = step_text_shape(launch->step);
    struct kernel_call call = kernel_call_begin(launch, program, kernel_name);
    for (int input = 0; input < TEXT_INPUTS; input++) {
        int slot = slots.inputs[input];
        kernel_call_memory(&call, slot < 0 ? NULL : launch->slots[slot].memory);
        if (slot >= 0)
            shape.offset_bytes[input] =
                launch->slots[slot].offset * (int64_t)type_size(launch->step->slots[slot].type);
    }
    for (int output = 0; output < TEXT_OPERANDS; output++) {
        int slot = slots.outputs[output];
        kernel_call_memory(&call, slot < 0 ? NULL : launch->slots[slot].memory);
    }
    kernel_call_bytes(&call, &shape, sizeof(shape));
    kernel_call_memory(&call, listed);
    return call;
}

static bool may_have_long_points(const struct step *step, const struct tuning *tuning)
{
    const struct text_shape shape = step_text_shape(step);
    for (int operand = 0; operand < text_routines[step->params.text.op].n_shared; operand++)
        if (shape.counts[TEXT_IN_BYTES + operand] > (int64_t)LANE_BYTES * tuning->group_size)
            return tuning->group_size > 1;
    return false;
}

static enum status get_program(struct launch *launch, bool long_points,
                               struct compiled_program **program)
{
    const struct text_program wanted = {launch->facts,
                                        {"text", launch->step->params.text.op, long_points}};
    const struct program_recipe recipe = {&wanted.variant, sizeof(wanted.variant), generate,
                                          &wanted, .name = step_kind_name(STEP_TEXT)};
    return launch_program(launch, &recipe, program);
}

static enum status run(struct launch *launch)
{
    const struct tuning tuning = tuning_of(launch->facts);
    const int64_t n_points = step_rows(launch->step);
    const bool lists = may_have_long_points(launch->step, &tuning);
    struct compiled_program *for_short, *for_long = NULL;
    TRY(get_program(launch, false, &for_short));
    if (lists)
        TRY(get_program(launch, true, &for_long));

    cl_mem listed = NULL;
    if (lists) {
        TRY(launch_scratch(launch, (uint64_t)(1 + n_points) * sizeof(cl_uint), &listed));
        TRY(launch_fill(launch, listed, 0, sizeof(cl_uint), 0));
    }
    const int each = tuning.group_size > 1 ? 1 : MAX(tuning.group_points / POINT_COST, 1);
    struct kernel_call call = text_kernel_call(launch, for_short, "short_points", listed);
    kernel_call_int(&call, each);
    TRY(kernel_call_enqueue(&call, (size_t)divide_up(n_points, (int64_t)each * tuning.group_size),
                            (size_t)tuning.group_size));
    if (!lists)
        return OK;
    const int64_t enough = (int64_t)launch->facts->compute_units * tuning.groups_per_unit;
    call = text_kernel_call(launch, for_long, "long_points", listed);
    return kernel_call_enqueue(&call, (size_t)MIN(n_points, enough), (size_t)tuning.group_size);
}

static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    const struct tuning tuning = tuning_of(facts);
    text_printf(out, "%s%s", text_routines[step->params.text.op].name,
                may_have_long_points(step, &tuning) ? ", a work-group for each long string" : "");
}

const struct launcher text_launcher = {run, describe};
