/* What MATMUL_WARPGROUPS needs beyond the other kernels: operands as arrays that TMA can read, and
 * a program that is retargeted to sm_90a. */
#include <stdlib.h>
#include <string.h>

#include "device/opencl/codegen/vectors.h"
#include "device/opencl/steps/matmul/matmul.h"
#include "kernels/matmul/shape.h"

enum {
    TENSOR_MAP_BYTES = 128,
    /* Assemblers from before this version misread a tensor map's strides. */
    LEAST_PTX_VERSION = 86,
};

static int line_axis(const struct step *step, const struct matmul_method *method,
                     enum matmul_side side)
{
    return method->along_k[side] ? step->rank - 3 + (int)side : step->rank - 1;
}

static struct tma_operand layout_of(const struct step *step, int64_t lines, int64_t line_stride,
                                    int64_t batch_stride)
{
    int64_t batches = step_rows(step) / step->dims[step->rank - 3] / step->dims[step->rank - 2];
    return (struct tma_operand){.line_stride = line_stride,
                                .batches = batch_stride ? batches : 1,
                                .batch_stride = batch_stride ? batch_stride : lines * line_stride};
}

/* TMA needs a plain load, of lines that are contiguous, aligned and in rising order. */
static bool layout_in_place(const struct step *step, const struct matmul_method *method,
                            enum matmul_side side, int64_t slot_offset, struct tma_operand *layout)
{
    const struct instr *input = &step->code[step->fused_inputs[side]];
    if (input->kind != INSTR_LOAD)
        return false;
    const struct access *access = &step->accesses[input->ref];
    int along = matmul_vector_axis(step, method, side), across = line_axis(step, method, side);
    int64_t offset = slot_offset + access->offset, line_stride = access->strides[across];
    int64_t batch_stride;
    if (!matmul_batch_stride(step, access, &batch_stride) || batch_stride < 0 ||
        access->strides[along] != 1 || line_stride < step->dims[along] ||
        (offset | line_stride | batch_stride) % method->operand_width != 0)
        return false;
    *layout = layout_of(step, step->dims[across], line_stride, batch_stride);
    layout->offset = offset;
    return true;
}

/* An operand can depend only on the accesses that do not vary along the other one's own axis. */
static bool varies_by_batch(const struct step *step, enum matmul_side side)
{
    for (const struct instr *in = step->code; in < step->code + step->n_code; in++) {
        if ((in->kind != INSTR_LOAD && in->kind != INSTR_INDEX) ||
            stride_class(step, in->ref, step->rank - 2 - (int)side) != STRIDE_ZERO)
            continue;
        int64_t stride;
        if (!matmul_batch_stride(step, &step->accesses[in->ref], &stride) || stride != 0)
            return true;
    }
    return false;
}

static struct tma_operand packed_layout(const struct step *step, const struct matmul_method *method,
                                        enum matmul_side side)
{
    int64_t lines = step->dims[line_axis(step, method, side)];
    int64_t stride = round_up(step->dims[matmul_vector_axis(step, method, side)],
                              (int64_t)PACK_VECTORS * method->operand_width);
    return layout_of(step, lines, stride, varies_by_batch(step, side) ? lines * stride : 0);
}

static double packed_bytes(const struct step *step, const struct tma_operand *layout)
{
    return (double)layout->batches * (double)layout->batch_stride *
           (double)type_size(matmul_type(step));
}

double matmul_packed_bytes(const struct step *step, const struct matmul_method *method,
                           enum matmul_side side)
{
    struct tma_operand layout;
    if (layout_in_place(step, method, side, 0, &layout))
        return 0;
    layout = packed_layout(step, method, side);
    return packed_bytes(step, &layout);
}

static enum status pack(struct launch *launch, struct compiled_program *program,
                        const struct matmul_method *method, enum matmul_side side,
                        struct tma_operand *layout, cl_mem *array)
{
    const struct step *step = launch->step;
    *layout = packed_layout(step, method, side);
    TRY(launch_scratch(launch, (uint64_t)packed_bytes(step, layout), array));
    struct kernel_call call =
        step_call(launch, program, side == MATMUL_LEFT ? "matmul_pack_left" : "matmul_pack_right");
    kernel_call_memory(&call, *array);
    kernel_call_bytes(&call, layout, sizeof(*layout));
    int64_t down = divide_up(step->dims[line_axis(step, method, side)], PACK_LINES);
    int64_t across = layout->line_stride / PACK_VECTORS / method->operand_width;
    return kernel_call_enqueue(&call, layout->batches * down * across,
                               (size_t)PACK_LINES * PACK_VECTORS);
}

static enum status add_operand(struct kernel_call *call, struct compiled_program *program,
                               const struct matmul_method *method, enum matmul_side side)
{
    struct launch *launch = call->launch;
    const struct instr *input = &launch->step->code[launch->step->fused_inputs[side]];
    const struct bound_slot *slot = input->kind == INSTR_LOAD ? &launch->slots[input->slot] : NULL;
    struct tma_operand layout;
    cl_mem array;
    if (slot && layout_in_place(launch->step, method, side, slot->offset, &layout))
        array = slot->memory;
    else
        TRY(pack(launch, program, method, side, &layout, &array));
    kernel_call_memory(call, array);
    kernel_call_bytes(call, &layout, sizeof(layout));
    return OK;
}

enum status matmul_enqueue_warpgroups(struct kernel_call *call, struct compiled_program *program,
                                      const struct matmul_plan *plan)
{
    TRY(add_operand(call, program, &plan->method, MATMUL_LEFT));
    TRY(add_operand(call, program, &plan->method, MATMUL_RIGHT));
    int64_t groups = MIN(plan->shape.tiles, call->launch->facts->compute_units);
    cl_mem maps;
    TRY(launch_scratch(call->launch, groups * 2 * TENSOR_MAP_BYTES, &maps));
    kernel_call_memory(call, maps);
    return kernel_call_enqueue(call, groups, matmul_tile_items(&plan->method.tile) + 32);
}

/* As 86 for 8.6; 0 if the text does not say. */
static long ptx_version(const char *ptx)
{
    static const char directive[] = "\n.version ";
    const char *line = strstr(ptx, directive);
    if (!line)
        return 0;
    char *point;
    long major = strtol(line + strlen(directive), &point, 10);
    return *point == '.' ? 10 * major + strtol(point + 1, NULL, 10) : 0;
}

bool matmul_retarget(struct text *ptx)
{
    static const char target[] = "\n.target sm_90";
    const char *old = text_string(ptx), *rest = strstr(old, target);
    if (!rest || ptx_version(old) < LEAST_PTX_VERSION || !strstr(rest, SM_90A_MARK))
        return false;
    rest += strlen(target);
    struct text edited = {0};
    text_append(&edited, old, (size_t)(rest - old));
    text_printf(&edited, "%s", *rest == 'a' ? "" : "a");
    for (const char *mark; (mark = strstr(rest, SM_90A_MARK)); rest = mark + strlen(SM_90A_MARK))
        text_append(&edited, rest, (size_t)(mark - rest));
    text_append(&edited, rest, ptx->length - (size_t)(rest - old));
    text_fini(ptx);
    *ptx = edited;
    return true;
}
