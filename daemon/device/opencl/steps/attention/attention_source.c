/* Writes the "generated.h" of attention's programs. */
#include "device/opencl/codegen/variable.h"
#include "device/opencl/steps/attention/attention.h"
#include "device/opencl/steps/matmul/matmul.h"

static void write_rows(struct source *source, const struct attention_method *method)
{
    const int width = method->block_rows;
    const struct variable x = variable_named(method->type, width, "x");
    source_set_program(source, "attention/rows.cl");
    source_define(source, "ITEMS", method->items);
    source_define(source, "BLOCK_ROWS", method->block_rows);
    source_define(source, "COLUMNS", method->columns);
    source_line(source, "typedef %s block_t;", variable_type(TYPE_F32, width).text);
    source_line(source, "typedef %s elements_t;",
                variable_type(memory_type(method->type), width).text);
    source_line(source, "INLINE block_t widen(elements_t x)\n{\n    return %s;\n}",
                variable_from_memory(source, method->type, width, "x").text);
    source_line(source, "INLINE elements_t narrow(block_t x)\n{\n    return %s;\n}",
                variable_to_memory(source, x, width).text);
}

/* After its outputs the instruction has four registers and a descriptor. It then says whether to
 * add, to negate neither operand, and whether to transpose the right one. */
static void write_wgmma(struct source *source, const char *name, const char *type, int columns,
                        bool transposes)
{
    struct text *out = &source->text;
    const int n = columns / 2;
    text_printf(out, "#define %s_WGMMA(adds) \"", name);
    wgmma_write_start(out, columns, 16, type);
    text_printf(out, ", {%%%d, %%%d, %%%d, %%%d}, %%%d, \" adds \", 1, 1, %d;\"\n", n, n + 1, n + 2,
                n + 3, n + 4, transposes);
    wgmma_write_outputs(out, snippet("%s_OUTPUTS", name).text, columns);
}

static void write_cores(struct source *source, const struct attention_method *method)
{
    const char *type = type_name(method->type);
    source_set_program(source, "attention/cores_nvidia.cl");
    source_define(source, "STAGES", method->stages);
    source_define(source, "STAGGERED", method->is_staggered);
    source_define(source, "HAS_BIAS", method->has_bias);
    source_define(source, "BIAS_BY_ROW", method->has_bias_by_row);
    source_define(source, "WARPGROUPS", method->kernel == ATTENTION_WARPGROUPS);
    source_line(source, "#define PTX_TYPE \"%s\"", type);
    if (method->kernel == ATTENTION_CORES) {
        source_line(source, "#define MMA \"m16n8k16.row.col.f32.%s.%s.f32\"", type, type);
        return;
    }
    source_line(source, "#define SM_90A \"%s\"", SM_90A_MARK);
    write_wgmma(source, "SCORES", type, method->tile_keys, false);
    write_wgmma(source, "SUMS", type, method->depth, true);
}

void attention_write(struct source *source, const void *method)
{
    const struct attention_method *attention = method;
    source_define(source, "TILE_ROWS", attention->tile_rows);
    source_define(source, "TILE_KEYS", attention->tile_keys);
    source_define(source, "DEPTH", attention->depth);
    source_line(source, "typedef %s element_t;",
                variable_type(memory_type(attention->type), 1).text);
    (attention->kernel == ATTENTION_ROWS ? write_rows : write_cores)(source, attention);
}
