#include "device/opencl/steps/matmul/conv.h"

#include "device/opencl/codegen/body.h"
#include "device/opencl/codegen/operation.h"

enum {
    DEPTHWISE_GROUP = 128
};

/* The most elements of both operands that cp.async can take at once. */
static int copy_width(const struct launch *launch, const struct tuning *tuning, int most)
{
    const struct step *step = launch->step;
    int64_t starts = step_window_channels(step) | launch->slots[step->whole_arrays[0]].offset;
    int width = most;
    while (width > 1 &&
           (starts % width != 0 || !vectors_fit(launch, tuning, step->rank - 1, width)))
        width /= 2;
    return width;
}

void conv_choose_vectors(const struct launch *launch, struct matmul_method *method)
{
    const struct step *step = launch->step;
    const struct tuning tuning = tuning_of(launch->facts);
    const int width = method->operand_width;
    int *in_vectors = method->in_vectors;
    bool is_aligned =
        !tuning.aligned_vectors || launch->slots[step->whole_arrays[0]].offset % width == 0;
    in_vectors[MATMUL_LEFT] = is_aligned && step_window_channels(step) % width == 0;
    if (method->conv.kernel == CONV_WARPGROUPS)
        method->conv.copy_width = copy_width(launch, &tuning, width);
    if (method->conv.kernel == CONV_DEPTHWISE)
        in_vectors[MATMUL_RESULT] =
            is_aligned && step->dims[0] % width == 0 && vectors_fit(launch, &tuning, 0, width);
    if (method->conv.kernel == CONV_STENCIL)
        in_vectors[MATMUL_RESULT] =
            !tuning.aligned_vectors || (step->params.windows.axes[1].count % width == 0 &&
                                        vectors_fit(launch, &tuning, 0, width));
}

static void write_input(struct source *source, const struct matmul_method *method, int width)
{
    enum type type = matmul_type(source->step);
    struct variable value = variable_named(memory_type(type), width, "raw");
    source_line(source, "\nINLINE %s %s_input(const step_t *s, uindex_t at)\n{",
                width > 1 ? "operands_t" : "operand_t", width_name(width));
    if (width > 1) {
        body_need_moves(source, value.type, width);
        variable_declare(source, value, "%s_read_constant(INPUT(s) + at)",
                         variable_type(value.type, width).text);
    } else {
        variable_declare(source, value, "INPUT(s)[at]");
    }
    if (!matmul_on_cores(method)) {
        value = variable_named(type, width, "value");
        variable_declare(source, value, "%s",
                         variable_from_memory(source, type, width, "raw").text);
        value = operation_cast(source, value, matmul_sum_type(source->step));
    }
    source_line(source, "    return %s;\n}", value.name);
}

void conv_write(struct source *source, const struct matmul_method *method)
{
    const struct conv_method *conv = &method->conv;
    source_define(source, "WINDOW_RANK", conv->rank);
    source_line(source, "\n#define INPUT(s) ((s)->slot%d)", source->step->whole_arrays[0]);
    write_input(source, method, 1);
    write_input(source, method, method->operand_width);
    if (conv->kernel == CONV_WARPGROUPS) {
        source_set_program(source, "conv/warpgroups_nvidia.cl");
        source_define(source, "STAGES", conv->stages);
        source_define(source, "COPY_WIDTH", conv->copy_width);
    } else if (conv->kernel == CONV_DEPTHWISE) {
        source_set_program(source, "conv/depthwise.cl");
    } else if (conv->kernel == CONV_STENCIL) {
        source_set_program(source, "conv/stencil.cl");
        source_define(source, "ITEMS", conv->items);
        source_define(source, "TAPS_DOWN", conv->taps[0]);
        source_define(source, "TAPS_ACROSS", conv->taps[1]);
        source_define(source, "DILATION_DOWN", conv->dilations[0]);
        source_define(source, "DILATION_ACROSS", conv->dilations[1]);
    }
}

enum status conv_enqueue(struct kernel_call *call, const struct matmul_plan *plan)
{
    const struct matmul_method *method = &plan->method;
    if (method->conv.kernel != CONV_DEPTHWISE)
        return kernel_call_enqueue(call, plan->shape.tiles, (size_t)method->conv.items);
    int64_t vectors =
        plan->shape.batches / (method->in_vectors[MATMUL_RESULT] ? method->sum_width : 1);
    size_t items = MAX(1, MIN(DEPTHWISE_GROUP, call->max_group_size));
    return kernel_call_enqueue(call, divide_up(plan->shape.tiles_down * vectors, (int64_t)items),
                               items);
}
