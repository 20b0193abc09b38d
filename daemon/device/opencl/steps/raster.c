/* STEP_RASTERIZE and STEP_RENDER, by kernels/render/raster.cl. It has three variants in all,
 * whatever the scene, and scratch memory follows from the step's sizes alone. */
#include "device/opencl/codegen/source.h"
#include "device/opencl/steps/launchers.h"
#include "kernels/render/scene.h"
#include "kernels/render/workspace.h"
#include "ops/scene.h"

struct raster_variant {
    char family[8]; /* keeps the program's key apart from those of other launchers */
    int shaded, translucent;
};

struct raster {
    struct launch *launch;
    struct scene_settings settings;
    struct tuning tuning;
    struct raster_variant variant;
    struct compiled_program *program;
    struct bin_shape bin_shape;
    cl_mem inputs[SCENE_INPUTS];
    struct scene_offsets offsets;
    cl_mem nearest, totals, large, projected, frame, bins, colors;
};

static int lanes_per_row(const struct tuning *tuning)
{
    return MIN(tuning->row_lanes, tuning->group_size);
}

static void write_defines(struct source *source, const struct raster *raster)
{
    source_define(source, "IN_KERNEL", true);
    source_define(source, "LONG_INDICES", false);
    source_define(source, "SERIAL", source->tuning.group_size == 1);
    source_define(source, "GROUP", source->tuning.group_size);
    source_define(source, "LANES", lanes_per_row(&source->tuning));
    source_define(source, "STRIP_ROWS", source->tuning.strip_rows);
    source_define(source, "SMALL_TRIANGLE", source->tuning.small_triangle);
    source_define(source, "SHADED", raster->variant.shaded);
    source_define(source, "TRANSLUCENT", raster->variant.translucent);
    source_define(source, "ON_NVIDIA", raster->launch->facts->vendor == VENDOR_NVIDIA);
    source_line(source, "#define EACH_INPUT(DO, inputs) \\");
    for (int input = 0; input < SCENE_INPUTS; input++)
        source_line(source, "    DO(inputs, %d) \\", input);
}

static void generate(const void *context, struct text *out)
{
    const struct raster *raster = context;
    struct source source = {.facts = raster->launch->facts, .tuning = raster->tuning};
    source_set_program(&source, "render/raster.cl");
    write_defines(&source, raster);
    source_finish(&source, out);
}

static int64_t sample_count(const struct raster *raster)
{
    return (int64_t)raster->settings.width * raster->settings.height;
}

static enum status take_scratch(struct raster *raster, int64_t count, size_t size_bytes,
                                cl_mem *memory)
{
    return launch_scratch(raster->launch, (uint64_t)count * size_bytes, memory);
}

static enum status take_blending_memory(struct raster *raster)
{
    const struct scene_settings *settings = &raster->settings;
    raster->bin_shape = (struct bin_shape){(int)divide_up(settings->height, MAX_BANDS),
                                           (int)divide_up(settings->n_triangles, BIN_WORD_BITS)};
    int64_t words =
        divide_up(settings->height, raster->bin_shape.band_rows) * raster->bin_shape.band_words;
    TRY(take_scratch(raster, sample_count(raster), sizeof(struct vec4), &raster->colors));
    TRY(take_scratch(raster, words, sizeof(cl_uint), &raster->bins));
    return launch_fill(raster->launch, raster->bins, 0, (uint64_t)words * sizeof(cl_uint), 0);
}

static enum status take_memory(struct raster *raster)
{
    const struct scene_settings *settings = &raster->settings;
    TRY(take_scratch(raster, sample_count(raster), sizeof(cl_ulong), &raster->nearest));
    TRY(take_scratch(raster, 1, sizeof(cl_ulong), &raster->totals));
    TRY(take_scratch(raster, settings->n_triangles, sizeof(struct large_triangle), &raster->large));
    if (!raster->variant.shaded)
        return OK;
    TRY(take_scratch(raster, settings->n_vertices, sizeof(struct vec4), &raster->projected));
    TRY(take_scratch(raster, 1, sizeof(struct frame), &raster->frame));
    return settings->may_blend ? take_blending_memory(raster) : OK;
}

static void find_inputs(struct raster *raster)
{
    const struct launch *launch = raster->launch;
    for (int input = 0; input < SCENE_INPUTS; input++) {
        int slot = step_scene_input(launch->step, input);
        if (slot == NO_SLOT)
            continue;
        raster->inputs[input] = launch->slots[slot].memory;
        raster->offsets.bytes[input] =
            launch->slots[slot].offset * (int64_t)type_size(launch->step->slots[slot].type);
    }
}

static enum status raster_init(struct raster *raster, struct launch *launch)
{
    struct scene_settings settings = launch->step->params.scene;
    *raster = (struct raster){
        launch,
        settings,
        tuning_of(launch->facts),
        {"raster", launch->step->kind == STEP_RENDER, settings.may_mask || settings.may_blend}};
    const struct program_recipe recipe = {&raster->variant,
                                          sizeof(raster->variant),
                                          generate,
                                          raster,
                                          "-w",
                                          .name = step_kind_name(launch->step->kind)};
    TRY(launch_program(launch, &recipe, &raster->program));
    find_inputs(raster);
    return take_memory(raster);
}

/* Begins a call and sets its SCENE_PARAMS and `nearest`. */
static struct kernel_call scene_call(const struct raster *raster, const char *kernel_name)
{
    struct kernel_call call = kernel_call_begin(raster->launch, raster->program, kernel_name);
    for (int input = 0; input < SCENE_INPUTS; input++)
        kernel_call_memory(&call, raster->inputs[input]);
    kernel_call_bytes(&call, &raster->offsets, sizeof(raster->offsets));
    kernel_call_bytes(&call, &raster->settings, sizeof(raster->settings));
    kernel_call_memory(&call, raster->projected);
    kernel_call_memory(&call, raster->frame);
    kernel_call_memory(&call, raster->nearest);
    return call;
}

/* An output is a fresh buffer, so it has no offset. */
static void call_output(struct kernel_call *call, int output)
{
    kernel_call_memory(call,
                       call->launch->slots[step_scene_output(call->launch->step, output)].memory);
}

/* For a kernel that shares `work` among however many items it is given. */
static enum status enqueue_shared(const struct raster *raster, struct kernel_call *call,
                                  int64_t work)
{
    const struct tuning *tuning = &raster->tuning;
    int64_t enough = (int64_t)raster->launch->facts->compute_units * tuning->raster_groups_per_unit;
    int64_t groups = MIN(divide_up(work, tuning->group_size), enough);
    return kernel_call_enqueue(call, (size_t)groups, (size_t)tuning->group_size);
}

static enum status find_nearest(const struct raster *raster)
{
    const struct scene_settings *settings = &raster->settings;
    struct kernel_call call = scene_call(raster, "begin");
    kernel_call_memory(&call, raster->totals);
    TRY(enqueue_shared(raster, &call, MAX(sample_count(raster), settings->n_vertices)));

    call = scene_call(raster, "set_up");
    kernel_call_memory(&call, raster->totals);
    kernel_call_memory(&call, raster->large);
    kernel_call_memory(&call, raster->bins);
    kernel_call_bytes(&call, &raster->bin_shape, sizeof(raster->bin_shape));
    TRY(enqueue_shared(raster, &call, settings->n_triangles));

    int64_t most_strips =
        settings->n_triangles * divide_up(settings->height, raster->tuning.strip_rows);
    call = scene_call(raster, "draw_large");
    kernel_call_memory(&call, raster->totals);
    kernel_call_memory(&call, raster->large);
    return enqueue_shared(raster, &call, most_strips * lanes_per_row(&raster->tuning));
}

static enum status write_ids(const struct raster *raster)
{
    struct kernel_call call = scene_call(raster, "write_ids");
    call_output(&call, 0);
    call_output(&call, 1);
    return enqueue_shared(raster, &call, sample_count(raster));
}

static enum status blend(const struct raster *raster)
{
    struct kernel_call call = scene_call(raster, "shade_samples");
    kernel_call_memory(&call, raster->colors);
    TRY(enqueue_shared(raster, &call, sample_count(raster)));

    int group_size = raster->tuning.group_size;
    int64_t items = (int64_t)raster->settings.height * lanes_per_row(&raster->tuning);
    call = scene_call(raster, "blend");
    kernel_call_memory(&call, raster->colors);
    kernel_call_memory(&call, raster->bins);
    kernel_call_bytes(&call, &raster->bin_shape, sizeof(raster->bin_shape));
    return kernel_call_enqueue(&call, (size_t)divide_up(items, group_size), (size_t)group_size);
}

static enum status write_image(const struct raster *raster)
{
    if (raster->settings.may_blend)
        TRY(blend(raster));
    int64_t side = raster->settings.supersample;
    struct kernel_call call = scene_call(raster, "write_image");
    kernel_call_memory(&call, raster->colors);
    call_output(&call, 0);
    return enqueue_shared(raster, &call, sample_count(raster) / (side * side));
}

static enum status run(struct launch *launch)
{
    struct raster raster;
    TRY(raster_init(&raster, launch));
    TRY(find_nearest(&raster));
    return raster.variant.shaded ? write_image(&raster) : write_ids(&raster);
}

static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    struct scene_settings settings = step->params.scene;
    text_printf(out, "%d triangles on %d x %d samples, in strips of %d rows%s",
                settings.n_triangles, settings.width, settings.height, tuning_of(facts).strip_rows,
                settings.may_blend ? ", blended by bands" : "");
}

const struct launcher raster_launcher = {run, describe};
