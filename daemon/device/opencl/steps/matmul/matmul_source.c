/* Writes the "generated.h" of a matrix product's program: the constants that the files of
 * kernels/matmul/ list, and the step's fused expressions as functions. */
#include "device/opencl/codegen/body.h"
#include "device/opencl/codegen/operation.h"
#include "device/opencl/steps/matmul/conv.h"
#include "device/opencl/steps/matmul/matmul.h"

static void write_operand(struct source *source, const struct matmul_method *method,
                          enum matmul_side side, int width)
{
    const struct step *step = source->step;
    struct snippet name =
        snippet("%s_%s", width_name(width), side == MATMUL_LEFT ? "left" : "right");
    int axis = matmul_vector_axis(step, method, side);
    if (matmul_on_cores(method)) {
        body_write_function(source, name.text, step->fused_inputs[side], width, axis, true);
        return;
    }
    enum type sum_type = matmul_sum_type(step);
    struct body body = body_begin(source, width, axis);
    source_line(source, "INLINE %s %s(const step_t *s, point p)\n{",
                variable_type(sum_type, width).text, name.text);
    struct variable operand =
        operation_cast(source, body_variable(&body, step->fused_inputs[side]), sum_type);
    source_line(source, "    return %s;", variable_spread(operand, width).text);
    body_end(&body);
}

static void write_result(struct source *source, const struct matmul_method *method, int width)
{
    const struct step *step = source->step;
    struct variable sum = variable_named(matmul_sum_type(step), width, "sum");
    struct body body = body_begin(source, width, matmul_vector_axis(step, method, MATMUL_RESULT));
    source_line(source, "INLINE void %s_result(const step_t *s, point p, %s sum)\n{",
                width_name(width), variable_type(sum.type, width).text);
    struct variable result = operation_cast(source, sum, matmul_type(step));
    body_give_result(&body, 0, width, result.name);
    body_stores(&body, true);
    body_end(&body);
}

static void write_functions(struct source *source, const struct matmul_method *method,
                            int operand_width, int sum_width)
{
    if (!method->conv.rank)
        write_operand(source, method, MATMUL_LEFT, operand_width);
    write_operand(source, method, MATMUL_RIGHT, operand_width);
    if (source->step->kind == STEP_MATMUL)
        write_result(source, method, sum_width);
}

static void write_address(struct source *source, enum matmul_side side)
{
    const struct instr *input = &source->step->code[source->step->fused_inputs[side]];
    const bool is_plain = input->kind == INSTR_LOAD;
    struct body body = body_begin(source, 1, 0);
    source_define(source, side == MATMUL_LEFT ? "LEFT_IS_PLAIN" : "RIGHT_IS_PLAIN", is_plain);
    source_line(source, "INLINE global const operand_t *%s_address(const step_t *s, point p)\n{",
                side == MATMUL_LEFT ? "left" : "right");
    source_line(source, "    return %s;",
                is_plain ? body_address(&body, "at", input->slot, input->ref).text : "0");
    body_end(&body);
}

static void write_prefetch(struct source *source)
{
    const struct step *step = source->step;
    struct body body = body_begin(source, 1, 0);
    source_line(source, "INLINE void result_prefetch(const step_t *s, point p)\n{");
    for (int i = 0; i < step->n_code; i++) {
        const struct instr *in = &step->code[i];
        if (in->kind == INSTR_LOAD && stride_class(step, in->ref, step->rank - 1) == STRIDE_ZERO)
            source_line(
                source,
                "    __asm__ volatile(\"prefetch.global.L2 [%%0];\" : : \"l\"((ulong)(%s)));",
                body_address(&body, snippet("at%d", i).text, in->slot, in->ref).text);
    }
    body_end(&body);
}

static void write_screen(struct source *source, const struct matmul_method *method)
{
    source_define(source, "SCREEN_ADDS", method->screen_adds);
    source_line(source, "#define TERMS(s) (s)->slot%d", source->step->whole_arrays[0]);
    source_line(source, "#define MAXIMA(s) (s)->slot%d", source->step->whole_arrays[1]);
}

static void write_types(struct source *source, const struct matmul_method *method)
{
    enum type sum_type = matmul_sum_type(source->step);
    enum type operand_type =
        matmul_on_cores(method) ? memory_type(matmul_type(source->step)) : sum_type;
    source_line(source, "typedef %s operand_t;", variable_type(operand_type, 1).text);
    source_line(source, "typedef %s operands_t;",
                variable_type(operand_type, method->operand_width).text);
    source_line(source, "#define SUM %s", variable_type(sum_type, 1).text);
    source_line(source, "typedef SUM sum_t;\ntypedef %s sums_t;",
                variable_type(sum_type, method->sum_width).text);
    source_define(source, "SUM_IS_FLOAT", type_is_float(sum_type));
}

static void write_geometry(struct source *source, const struct matmul_method *method)
{
    source_define(source, "TILE_M", method->tile.m);
    source_define(source, "TILE_N", method->tile.n);
    source_define(source, "TILE_K", method->tile.k);
    source_define(source, "ITEM_M", method->tile.item_m);
    source_define(source, "ITEM_N", method->tile.item_n);
    source_define(source, "SLICES", 1 + method->tile.is_sliced);
    source_define(source, "TENSOR_CORES", matmul_on_cores(method));
    source_define(source, "IN_PARTS", method->in_parts);
    source_define(source, "WORKSPACE", matmul_workspace(method));
    source_define(source, "OPERAND_WIDTH", method->operand_width);
    source_define(source, "SUM_WIDTH", method->sum_width);
    source_define(source, "LEFT_ALONG_K", method->along_k[MATMUL_LEFT]);
    source_define(source, "RIGHT_ALONG_K", method->along_k[MATMUL_RIGHT]);
    source_define(source, "LEFT_IN_VECTORS", method->in_vectors[MATMUL_LEFT]);
    source_define(source, "RIGHT_IN_VECTORS", method->in_vectors[MATMUL_RIGHT]);
    source_define(source, "RESULT_IN_VECTORS", method->in_vectors[MATMUL_RESULT]);
}

static const char *ptx_operand_type(const struct step *step)
{
    enum type type = matmul_type(step);
    return type == TYPE_F16 ? "f16" : type == TYPE_BF16 ? "bf16" : "tf32";
}

static void write_mma_name(struct source *source, const struct matmul_method *method)
{
    const char *type = ptx_operand_type(source->step);
    source_line(source, "#define MMA \"m16n8k%d.row.col.f32.%s.%s.f32\"", 2 * method->operand_width,
                type, type);
}

void wgmma_write_start(struct text *out, int columns, int depth, const char *type)
{
    text_printf(out, "wgmma.mma_async.sync.aligned.m64n%dk%d.f32.%s.%s {", columns, depth, type,
                type);
    for (int i = 0; i < columns / 2; i++)
        text_printf(out, "%s%%%d", i ? ", " : "", i);
    text_printf(out, "}");
}

void wgmma_write_outputs(struct text *out, const char *name, int columns)
{
    text_printf(out, "#define %s(sums)", name);
    for (int i = 0; i < columns / 2; i++)
        text_printf(out, "%s \"+f\"(sums[%d])", i ? "," : "", i);
    text_printf(out, "\n");
}

/* After the descriptors the instruction says to add to the sums, to negate neither operand, and for
 * 16-bit types which ones to transpose. */
static void write_wgmma(struct source *source, const struct matmul_method *method)
{
    struct text *out = &source->text;
    int sums = method->tile.n / 2;
    text_printf(out, "#define WGMMA \"");
    wgmma_write_start(out, method->tile.n, 2 * method->operand_width,
                      ptx_operand_type(source->step));
    text_printf(out, ", %%%d, %%%d, 1, 1, 1", sums, sums + 1);
    if (matmul_type(source->step) != TYPE_F32)
        text_printf(out, ", %d, %d", !method->along_k[MATMUL_LEFT], !method->along_k[MATMUL_RIGHT]);
    text_printf(out, ";\"\n");
    wgmma_write_outputs(out, "WGMMA_SUMS", method->tile.n);
}

static void write_hopper_names(struct source *source, const struct matmul_method *method)
{
    /* A tensor map's codes for elements. TMA rounds an f32 that it is told is tf32. */
    enum {
        MAP_U16 = 1,
        MAP_TF32 = 11
    };
    source_line(source, "#define SM_90A \"%s\"", SM_90A_MARK);
    source_line(source, "#define MAP_ELEMENT \"%d\"",
                matmul_type(source->step) == TYPE_F32 ? MAP_TF32 : MAP_U16);
    source_line(source, "#define PTX_TYPE \"%s\"", ptx_operand_type(source->step));
    write_wgmma(source, method);
}

static const char *const top_files[] = {
    [MATMUL_DIRECT] = "matmul/direct.cl",    [MATMUL_BLOCKS] = "matmul/blocks.cl",
    [MATMUL_TILES] = "matmul/group.cl",      [MATMUL_CORES] = "matmul/group.cl",
    [MATMUL_RING] = "matmul/ring_nvidia.cl", [MATMUL_WARPGROUPS] = "matmul/warpgroups_nvidia.cl",
};

void matmul_write(struct source *source, const void *method)
{
    const struct matmul_method *matmul = method;
    source_set_program(source, top_files[matmul->kernel]);
    write_types(source, matmul);
    write_geometry(source, matmul);
    if (source->step->kind == STEP_SCREEN)
        write_screen(source, matmul);
    write_functions(source, matmul, 1, 1);
    write_functions(source, matmul, matmul->operand_width, matmul->sum_width);
    if (matmul->kernel == MATMUL_CORES || matmul->kernel == MATMUL_RING)
        write_mma_name(source, matmul);
    if (matmul->kernel == MATMUL_RING && !matmul->conv.rank)
        write_address(source, MATMUL_LEFT);
    if (matmul->kernel == MATMUL_RING || matmul->conv.kernel == CONV_WARPGROUPS) {
        write_address(source, MATMUL_RIGHT);
        write_prefetch(source);
    }
    if (matmul->kernel == MATMUL_WARPGROUPS)
        write_hopper_names(source, matmul);
    if (matmul->conv.rank)
        conv_write(source, matmul);
}
